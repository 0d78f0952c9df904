import { patternOf } from "./readout.js";
/** @import { Pick } from "./plot.js" */
/** @import { Setting } from "./session.js" */
/** @import { Form } from "./train_form.js" */
/** @import { View } from "./types.js" */

/**
 * @typedef {object} Step
 * @property {string} text
 * @property {string} task
 * @property {string} [example]
 * @property {(seen: Seen) => boolean} isDone
 * @property {Partial<Form>} [training]
 * @property {string} [activation]
 * @property {{aim: string, units?: number, tolerance?: number, method?: string, activation?: string}} [approximation]
 * @property {string} [mode]
 * @property {number} [reach] a weight that the sliders have to reach
 * @property {boolean} [charts] whether it points at the small charts
 *
 * @typedef {{view: View, setting: Setting, edited: number[], moved: boolean, pointed: Pick[]}} Seen edited has places among the parameters
 */

/** @param {Seen} seen */
const squares = ({ view }) => view.parts[0]?.score?.sumOfSquares ?? NaN;
/** @param {Seen} seen */
const regionCount = ({ view }) => view.regions?.count ?? NaN;
/** @param {Seen} seen */
const hasFinished = ({ setting }) => Boolean(setting.training?.stop);
/** @param {Seen} seen */
const hasMoved = ({ moved }) => moved;
/** @param {number} first @param {number} last @returns {(seen: Seen) => boolean} */
const edits = (first, last) => ({ edited }) => edited.some((place) => place >= first && place <= last);
/** @param {number} count @returns {(seen: Seen) => boolean} */
const pointsAt = (count) => ({ pointed }) => new Set(pointed.map(({ piece }) => piece)).size >= count;
/** @param {number} units @returns {(seen: Seen) => boolean} */
const widens = (units) => ({ setting }) => (setting.approximation?.units ?? 0) >= units;

/** @param {Seen} seen */
function findsZeros(seen) {
  const maps = seen.view.regions?.maps ?? [];
  const pointed = seen.pointed.filter(({ piece, point }) => point && Math.abs(maps[2 * piece] * point[0] + maps[2 * piece + 1]) < 0.15);
  return pointsAt(3)({ ...seen, pointed });
}

/** @param {Seen} seen */
function hasAllActive({ view: { regions } }) {
  return regions !== null && Array.from(regions.ends, (_, i) => patternOf(regions, i)).some((pattern) => pattern.every(Boolean));
}

/** @type {{title: string, blurb: string, steps: Step[]}[]} */
export const LESSONS = [
  {
    title: "A line and gradient descent", blurb: "Two parameters and a loss",
    steps: [{
      text: "The smallest model is a line, y = w·x + b. To judge it, take each row's vertical distance from the line, square it, and add them up. That sum of squares is the loss.",
      task: "Move the two sliders until the sum of squares is below 0.3.",
      isDone: (seen) => squares(seen) < 0.3,
      example: "line",
    }, {
      text: "Gradient descent does the same without looking. It works out how the loss changes with each parameter, and takes a small step downhill. The rate is the size of that step.",
      task: "Press Step a few times, then Start, and let it finish. Then set the rate to 1: each step now overshoots.",
      isDone: hasFinished, charts: true,
      example: "line", training: { fromShown: true, optimizer: "gd", rate: 0.1, epochs: 150, holdout: 0 },
    }],
  },
  {
    title: "A neuron and XOR", blurb: "What one threshold cannot do",
    steps: [{
      text: "A threshold neuron weighs its inputs, adds a bias, and gives 1 if the total is at least 0. So it cuts the plane along one straight line. This one computes AND, and the rows are those of OR. The sum of squares counts the corners that it gets wrong.",
      task: "Raise the bias until it computes OR, which is 1 at three corners.",
      isDone: (seen) => squares(seen) === 0,
      example: "or",
    }, {
      text: "XOR is 1 where exactly one input is 1. Those two corners lie on one diagonal and the other two on the other, and the diagonals cross, so no line can part them.",
      task: "Move the sliders until only one corner is wrong. That is the best that any line can do.",
      isDone: (seen) => squares(seen) === 1,
      example: "xor-neuron",
    }, {
      text: "A hidden layer mends that. One hidden neuron asks whether at least one input is on, and the other whether both are. The output neuron sees only their answers, and there a line is enough.",
      task: "Point at each band, and see which neurons fire.",
      isDone: pointsAt(3),
      example: "xor",
    }],
  },
  {
    title: "The ten-parameter network", blurb: "How hinges add up to a curve",
    steps: [{
      text: "Each of three hidden units starts as a line. ReLU cuts off its negative part, which leaves a hinge. Each hinge is scaled by a weight, and the output is their sum plus a bias. The three small charts follow those stages.",
      task: "Drag a hidden unit's bias. Its joint slides along, and stays where its line crosses zero.",
      isDone: edits(3, 5), charts: true,
      example: "ten",
    }, {
      text: "Between two joints the same units are active, so the output is straight. The digits above the plot are that pattern, with 1 for an active unit. Three units give at most four pieces.",
      task: "Press Start, and for at least 100 epochs watch gradient descent move all ten parameters at once. Can you beat it under Weights?",
      isDone: ({ setting }) => (setting.training?.epoch ?? 0) >= 100,
      example: "ten", training: { fromShown: true, optimizer: "gd", rate: 0.15, epochs: 3000, holdout: 0 },
    }],
  },
  {
    title: "Activations", blurb: "The same weights, bent other ways",
    steps: [{
      text: "With the identity as activation, the hidden units stay lines, and a sum of lines is a line. No width or depth changes that: the bends come from the activation alone.",
      task: "Move any slider, and try to bend the output.",
      isDone: edits(0, 9),
      example: "ten", activation: "identity",
    }, {
      text: "Heaviside's step makes the output a staircase. It is flat wherever it has a slope at all, which leaves gradient descent nothing to follow.",
      task: "Move a hidden weight. The step moves, but its height stays.",
      isDone: edits(0, 2),
      example: "ten", activation: "heaviside",
    }, {
      text: "A smooth activation such as tanh rounds each step off. The output then has no joints and no linear regions.",
      task: "Take a hidden weight past 10, and its unit turns back into a step. Then try softplus, leaky_relu and sin.",
      isDone: ({ view }) => view.model.values.subarray(0, 3).some((weight) => Math.abs(weight) > 10), reach: 15,
      example: "ten", activation: "tanh",
    }],
  },
  {
    title: "Two outputs", blurb: "Shared units, shared joints",
    steps: [{
      text: "A second output needs no new hidden units, only its own weights on the same four. So the two curves have their own slopes and heights, but they bend at the same places.",
      task: "Drag a hidden bias, and a joint moves in both curves. Drag a weight of u, and v stays as it is.",
      isDone: edits(4, 7),
      example: "two-outputs",
    }],
  },
  {
    title: "Two inputs and seven polygons", blurb: "Joints become lines",
    steps: [{
      text: "With two inputs, a unit switches on along a line. Three lines cut the plane into seven polygons, and on each of them the output is one flat formula. Three units could make eight patterns, but here 111 has no room.",
      task: "Point at each polygon. Then raise the three biases until the middle triangle closes and 111 appears.",
      isDone: hasAllActive,
      example: "seven",
    }, {
      text: "Seen from the side, the output is a sheet that is creased along each line. The facets meet without gaps, since each unit is zero on its own crease.",
      task: "Drag the surface to turn it. An output weight changes how sharp its crease is, but not where it lies.",
      isDone: hasMoved,
      example: "seven", mode: "surface",
    }],
  },
  {
    title: "Zaslavsky's count", blurb: "How many regions one layer makes",
    steps: [{
      text: "A new line that crosses k others is cut into k + 1 parts, and each part splits a region in two. So n lines make at most 1 + n + n(n − 1)/2 regions. For five lines that is 16.",
      task: "Move a bias until a crossing leaves the plot, and the count falls.",
      isDone: (seen) => regionCount(seen) < 16,
      example: "lines-5",
    }, {
      text: "Nine lines make 46 regions, of 512 conceivable patterns. With d inputs, Zaslavsky's formula adds up C(n, j) for j from 0 to d, which grows like n to the power d.",
      task: "Click the plot, and zoom in on the small polygons with the wheel.",
      isDone: hasMoved,
      example: "lines-9",
    }, {
      text: "The formula is only a maximum. It needs every pair of lines to cross, each at a point of its own. Five parallel lines make just six regions.",
      task: "Turn one line by changing its weight on y, until it crosses another. Each new crossing adds a region.",
      isDone: (seen) => regionCount(seen) > 6,
      example: "parallel",
    }],
  },
  {
    title: "Composing networks", blurb: "Why depth multiplies pieces",
    steps: [{
      text: "This network runs from −1 up to 1, back down, and up again. Three different inputs give each output in between, as if the axis were folded twice onto itself.",
      task: "Point at each of the three inputs that give 0.",
      isDone: findsZeros,
      example: "fold",
    }, {
      text: "Here is a second network, with three units and four pieces. Next, it will read the first one's output in place of x.",
      task: "Point at each of its four pieces, and remember its shape.",
      isDone: pointsAt(4),
      example: "motif",
    }, {
      text: "Each run of the fold draws the whole motif, and the middle one draws it backward. Six units make 3 × 4 = 12 pieces, where six in one layer make at most 7.",
      task: "Drag a weight of the output layer. All three copies change together.",
      isDone: ({ view, edited }) => edited.some((place) => place >= view.model.parameters - 4),
      example: "fold-motif",
    }, {
      text: "One more fold triples the count again: nine units, 36 pieces. Depth gives many pieces for few parameters, but they are copies, and cannot be shaped one by one.",
      task: "Change a weight of the first layer, and see how much depends on it.",
      isDone: edits(0, 2),
      example: "fold-fold-motif",
    }],
  },
  {
    title: "Learned representations", blurb: "Moving rows until a line will do",
    steps: [{
      text: "With no hidden layer, a classifier can only draw one straight boundary. No line parts a disc from the ring around it.",
      task: "Press Start, and let it finish. The accuracy stays far from 100%, however long it trains.",
      isDone: hasFinished,
      example: "rings", training: { hidden: [], epochs: 100 },
    }, {
      text: "The last layer of any network is still such a classifier. The layers before it move the rows until that is enough. Here the last hidden layer has two units, so a chart can show the rows as the last layer sees them.",
      task: "Press Start, and watch the classes draw apart in the last chart, until 95% are right.",
      isDone: ({ view }) => (view.parts[0]?.score?.accuracy ?? 0) >= 0.95, charts: true,
      example: "rings", training: { hidden: [6, 2], activation: "tanh", epochs: 200 },
    }],
  },
  {
    title: "Universal approximation", blurb: "Close to any curve, with proof",
    steps: [{
      text: "One hidden layer can come as close as you like to any continuous function on a closed interval. To see why, put knots at even distances, and give each a hinge that turns the line toward the next point on the curve.",
      task: "Drag the width up past 32. Once the knots are close, twice the units leave about a quarter of the error.",
      isDone: widens(33), charts: true,
      approximation: { aim: "units", units: 10, method: "knots" },
    }, {
      text: "Sigmoids can do it too. A steep one is nearly a step, and enough steps follow any continuous curve. They are wasteful, though: twice the units only halve the error.",
      task: "Drag the width up past 48, and compare the bound with that of the hinges.",
      isDone: widens(49), charts: true,
      approximation: { aim: "units", units: 24, method: "steps", activation: "sigmoid" },
    }, {
      text: "The theorem says that some width is enough, but not which. Here you choose the error ε, and plica finds a network with the fewest pieces that stay in the band. Its bound is proved for every x, and not just at sample points.",
      task: "Drag ε below 0.01. The joints gather where the curve bends most. Then type a formula of your own.",
      isDone: ({ setting }) => (setting.approximation?.bound ?? 1) < 0.01, charts: true,
      approximation: { aim: "tolerance", tolerance: 0.05 },
    }],
  },
];
