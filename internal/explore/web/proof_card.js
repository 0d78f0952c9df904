import { box, button, commandLine, copyButton, h, hint, noteList, resultCard } from "./dom.js";
import { equation, shortened } from "./format.js";
/** @import { ModelInfo, Proof, Witness } from "./types.js" */

const MOST_SHOWN_INPUTS = 8;

/** The inputs in which a trend's two rows differ come first. @param {ModelInfo} model @param {Proof} proof @param {Witness} witness */
function placeOf({ inputs }, { input }, { cells }) {
  const order = inputs.map((_, i) => i).toSorted((i, j) => Number(j === input) - Number(i === input)), left = order.length - MOST_SHOWN_INPUTS;
  const shown = order.slice(0, MOST_SHOWN_INPUTS).map((i) => equation(shortened(inputs[i].name, 24), shortened(cells[i], 32)));
  return shown.join(", ") + (left > 0 ? `, and ${left} more` : "");
}

/**
 * @param {ModelInfo} model @param {Proof} proof
 * @param {{reveal?: (witness: Witness) => unknown, refit?: (() => unknown) | null}} actions reveal moves the plot to a witness
 */
export function proofCard(model, proof, { reveal, refit } = {}) {
  const witnesses = proof.witnesses.map((witness, i) => box("row",
    h("span", {}, h("b", {}, `${witness.label} ${witness.value}`), h("br"), `at ${placeOf(model, proof, witness)}`),
    box("actions",
      reveal && !witness.row.some(Number.isNaN) && button(`show-witness-${i}`, "Show", () => reveal(witness)),
      Object.assign(copyButton(witness.replay, "Copy row"), { title: "Copies the command that evaluates the whole row" }))));
  return resultCard(proof.verdict, proof.statement, noteList(proof.remarks), ...witnesses,
    refit && button("refit", "Fit again with this trend", refit, "primary"),
    reveal && !refit && proof.repair && box("field", h("span", {}, "To build it in, fit again"), commandLine(proof.repair)),
    reveal && commandLine(proof.command),
    reveal && !model.fromFile && hint("For that command, save plica JSON under Take out."));
}
