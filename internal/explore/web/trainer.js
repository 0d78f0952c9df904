// One training run. The server trains only as far as it is asked to, so pausing is not asking.
import { call, startRun } from "./api.js";
import { announce, complain, intended, session, show } from "./session.js";
/** @import { Progress, TableInfo } from "./types.js" */

/** A run is shown in about so many frames, and one frame trains for at most so many milliseconds. */
const FRAMES = 150, FRAME_MILLIS = 150;

export class Run {
  #stopper = new AbortController();
  /** @type {Promise<string>} */
  #id;
  #busy = false;
  playing = false;
  epoch = 0;
  /** Why it ended, or "" while it can go on. */
  stop = "";
  /** @type {string[]} */
  warnings = [];

  /** @param {{epochs: number}} settings @param {TableInfo} table @param {boolean} keepsSlice @param {() => void} changed */
  constructor(settings, table, keepsSlice, changed) {
    this.epochs = settings.epochs;
    this.table = table;
    this.keepsSlice = keepsSlice;
    this.changed = changed;
    this.#id = startRun(settings, this.#stopper.signal);
  }

  end() {
    this.playing = false;
    this.#stopper.abort();
  }

  pause() {
    this.playing = false;
    this.changed();
  }

  /** Trains one epoch, or until it is paused. @param {boolean} play */
  async go(play) {
    this.playing = play;
    this.changed();
    if (this.#busy) return;
    this.#busy = true;
    try {
      do {
        await Promise.all([this.#frame(), new Promise((resolve) => { setTimeout(resolve, this.playing ? 30 : 0); })]);
      } while (this.playing && !this.stop);
      // A hurried frame may have been sampled, and there is time now to find its regions.
      if (session.setting.hurried && !session.view?.regions && !session.view?.smooth && !this.#stopper.signal.aborted) void show({});
    } catch (error) {
      this.stop = "failed";
      complain(error);
    }
    this.#busy = this.playing = false;
    this.changed();
  }

  async #frame() {
    const { signal } = this.#stopper;
    // The first epochs change the most, so they are shown one by one.
    const stride = this.playing ? Math.max(1, Math.round(Math.min(this.epochs / FRAMES, this.epoch / 8))) : 1;
    const order = { run: await this.#id, epoch: Math.floor(this.epoch) + stride, millis: this.playing ? FRAME_MILLIS : 0 };
    const progress = /** @type {Progress} */ (await call("advance", order, signal));
    const slice = this.keepsSlice ? intended().slice : null;
    const shown = await show({ model: { id: progress.model }, table: this.table, split: progress.table, slice, approximation: null, hurried: true });
    signal.throwIfAborted();
    [this.epoch, this.stop, this.warnings, this.keepsSlice] = [progress.epoch, shown ? progress.stop : "failed", progress.warnings ?? [], true];
    const { view } = session;
    if (shown && view) {
      session.history.push({ epoch: this.epoch, losses: view.parts.map(({ score }) => score?.loss ?? NaN), regions: view.regions?.count ?? NaN });
      announce("history");
    }
    this.changed();
  }
}
