import { box, button, commandLine, h, hint, noteList, resultCard } from "./dom.js";
import { equation, shortened, shown } from "./format.js";
/** @import { ModelInfo, Proof, Witness } from "./types.js" */

const MOST_SHOWN_INPUTS = 8;

/** @param {ModelInfo} model @param {Witness} witness */
function placeOf({ inputs }, { row }) {
  const cells = inputs.slice(0, MOST_SHOWN_INPUTS).map(({ name, levels }, i) =>
    equation(shortened(name, 24), levels ? shortened(levels[row[i]] ?? "(missing)", 24) : shown(row[i], 7)));
  return cells.join(", ") + (inputs.length > MOST_SHOWN_INPUTS ? ", …" : "");
}

/** @param {ModelInfo} model @param {Proof} proof @param {((witness: Witness) => unknown) | null} reveal moves the plot to a witness */
export function proofCard(model, proof, reveal) {
  const witnesses = proof.witnesses.map((witness) => box("row",
    h("span", {}, h("b", {}, `${witness.label} ${witness.value}`), h("br"), `at ${placeOf(model, witness)}`),
    reveal && button(`show-${witness.label}`, "Show", () => reveal(witness))));
  return resultCard(proof.verdict, proof.statement, noteList(proof.remarks), ...witnesses, reveal && commandLine(proof.command),
    reveal && !model.fromFile && hint("For that command, save plica JSON under Take out."));
}
