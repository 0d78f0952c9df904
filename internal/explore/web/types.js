// What the server sends and takes. The Go types of the same names say what each field means.

/**
 * @typedef {{id: string, edits?: Record<number, number>, activation?: string}} ModelRef
 * @typedef {{lo: string, hi: string, pin: number}} Side
 * @typedef {{axes: number[], sides: Side[], through: number[] | null, span: Side[], output: number}} Slice
 * @typedef {{name: string, levels: number, hinted: boolean, classes: string[]}} ColumnInfo
 * @typedef {{id: string, file: string, rows: number, synthetic: boolean, columns: ColumnInfo[],
 *   target: string, notes: string[]}} TableInfo
 * @typedef {{model: string, table: TableInfo | null}} Opened
 * @typedef {Opened & {examples: {id: string, title: string, blurb: string}[], activations: string[],
 *   mostUploadBytes: number, server: string}} Beginning
 *
 * @typedef {{title: string, fromFile: boolean, inputs: {name: string, levels: string[] | null}[],
 *   features: string[] | null, outputs: string[], results: string[], classes: string[] | null,
 *   architecture: number[], activations: string[], parameters: number, values: Float64Array,
 *   scaled: boolean, savedAs: string, target: string, requirements: Proof[],
 *   heldOut: [string, string, string] | null}} ModelInfo
 * @typedef {{name: string, input: number, min: number, max: number}} AxisInfo
 * @typedef {{layer: number, width: number, activation: string, names: string[] | null, digits: number[],
 *   weights: Float64Array}} DiagramColumn
 * @typedef {{count: number, maps: Float64Array, sizes: Float64Array, digits: number, changes: Int32Array,
 *   ends: Int32Array}} RegionsView
 * @typedef {{pre: Float64Array[], post: Float64Array[], weighted: Float64Array[]}} UnitsView
 * @typedef {{xs: Float64Array, curves: {output: number, ys: Float64Array}[], joints: Float64Array,
 *   units: UnitsView | null, formulaXs: Float64Array, formula: Float64Array, error: Float64Array}} LineView
 * @typedef {{corners: Float64Array, ends: Int32Array}} Mesh
 * @typedef {{surface: Mesh, areas: Mesh | null, error: Mesh | null, boundary: Float64Array,
 *   walls: Int32Array}} PlaneView
 * @typedef {{rows: number, sampled: boolean, loss: number | null, sumOfSquares: number | null, accuracy: number | null,
 *   truth: Float64Array, predicted: Float64Array}} ScoreView
 * @typedef {{name: string, rows: number, points: Float64Array, targets: Float64Array, hidden: Float64Array,
 *   score: ScoreView | null}} PartView
 * @typedef {{model: ModelInfo, slice: Slice, usual: Side[], ranges: [number, number][], axes: AxisInfo[],
 *   diagram: DiagramColumn[], line: LineView | null, plane: PlaneView | null, parts: PartView[],
 *   notes: string[], commands: {purpose: string, command: string}[], regions: RegionsView | null,
 *   mostRegions: string, smooth: boolean}} View
 *
 * @typedef {{model: string, table: string, epoch: number, stop: string, notes: string[]}} Progress
 * @typedef {{model: string, method: string, units: number, bound: number | null, proved: string,
 *   attained: string, at: Float64Array | number[], complete: boolean, warnings: string[]}} Approximation
 * @typedef {{label: string, value: string, output: number, row: Float64Array, cells: string[],
 *   replay: string}} Witness
 * @typedef {{verdict: string, statement: string, remarks: string[], witnesses: Witness[], input: number,
 *   command: string, repair: string}} Proof
 * @typedef {{name: string, data: string, notes: string[]}} Download
 * @typedef {{title: string, remark: string, rows: string[][] | null}} Sheet
 * @typedef {{column: string, labels: string[], values: Float64Array, levels: boolean,
 *   share: number | null}} Effect
 * @typedef {{hash: string, views: {title: string, view: View}[], proofs: Proof[],
 *   files: Download[] | null, sheets: Sheet[], effects: Effect[], affected: string}} Report
 */

/** What the server calls the rows that a fit does not learn from. */
export const HELD_OUT = "held out";
