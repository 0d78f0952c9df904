// Fills polygons pixel by pixel. A canvas path for each of 20,000 polygons is far too slow to pan,
// cannot shade a slope, and would not say which polygon a pixel shows.

export const FLAT = -1;

export class Raster {
  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.image = new ImageData(width, height);
    this.pixels = new Int32Array(this.image.data.buffer);
    /** The polygon that each pixel shows, or −1. */
    this.owners = new Int32Array(width * height);
    /** How near the eye each pixel is. */
    this.nearness = new Float32Array(width * height);
    /** For each row, x, level and nearness where a falling and where a rising edge cross it. */
    this.spans = new Float64Array(6 * height);
  }

  /** @param {number} background a pixel */
  clear(background) {
    this.pixels.fill(background);
    this.owners.fill(-1);
    this.nearness.fill(-Infinity);
  }

  /** @param {number} x @param {number} y */
  ownerAt(x, y) {
    return x >= 0 && x < this.width && y >= 0 && y < this.height ? this.owners[Math.floor(y) * this.width + Math.floor(x)] : -1;
  }

  /**
   * Fills the pixels whose centres lie in a convex polygon, unless something nearer is there.
   * @param {Float64Array} corners x, y, level and nearness for each
   * @param {number} from its first corner
   * @param {number} to the corner after its last
   * @param {Int32Array} palette a pixel for each whole level
   * @param {number} owner
   * @param {number} light from 0 to 256, or FLAT for a map, which has no shade and nothing nearer
   */
  polygon(corners, from, to, palette, owner, light) {
    const { spans, width, pixels, owners, nearness } = this;
    let first = this.height, last = 0;
    for (let i = from, before = to - 1; i < to; before = i++) {
      // An edge is always walked downward, so that its two polygons agree on it to the last bit.
      const falls = corners[4 * before + 1] < corners[4 * i + 1], a = 4 * (falls ? before : i), b = 4 * (falls ? i : before);
      const top = Math.max(0, Math.ceil(corners[a + 1] - 0.5)), end = Math.min(this.height, Math.ceil(corners[b + 1] - 0.5));
      if (!(top < end)) continue;
      first = Math.min(first, top);
      last = Math.max(last, end);
      for (let row = top; row < end; row++) {
        const share = (row + 0.5 - corners[a + 1]) / (corners[b + 1] - corners[a + 1]), at = 6 * row + (falls ? 0 : 3);
        spans[at] = corners[a] + share * (corners[b] - corners[a]);
        spans[at + 1] = corners[a + 2] + share * (corners[b + 2] - corners[a + 2]);
        spans[at + 2] = corners[a + 3] + share * (corners[b + 3] - corners[a + 3]);
      }
    }
    const topLevel = palette.length - 1, isFlat = light === FLAT;
    for (let row = first; row < last; row++) {
      const swapped = spans[6 * row] > spans[6 * row + 3], a = 6 * row + (swapped ? 3 : 0), b = 6 * row + (swapped ? 0 : 3);
      const left = Math.max(0, Math.ceil(spans[a] - 0.5)), right = Math.min(width, Math.ceil(spans[b] - 0.5));
      if (!(left < right)) continue;
      const levelStep = (spans[b + 1] - spans[a + 1]) / (spans[b] - spans[a]), nearStep = (spans[b + 2] - spans[a + 2]) / (spans[b] - spans[a]);
      let level = spans[a + 1] + (left + 0.5 - spans[a]) * levelStep, near = spans[a + 2] + (left + 0.5 - spans[a]) * nearStep;
      const start = (row * width + left) | 0, end = (row * width + right) | 0;
      if (isFlat) {
        if (owner >= 0) for (let at = start; at < end; at++) owners[at] = owner;
        for (let at = start; at < end; at++, level += levelStep) pixels[at] = palette[Math.min(topLevel, Math.max(0, level | 0))];
        continue;
      }
      for (let at = start; at < end; at++, level += levelStep, near += nearStep) {
        if (near < nearness[at]) continue;
        pixels[at] = blend(0, palette[Math.min(topLevel, Math.max(0, level | 0))], light);
        nearness[at] = near;
        if (owner >= 0) owners[at] = owner;
      }
    }
  }

  /**
   * Draws a smooth line between two corners, where nothing is much nearer.
   * @param {Float64Array} corners @param {number} from @param {number} to
   * @param {number} pixel @param {number} thickness @param {number} opacity from 0 to 1
   */
  line(corners, from, to, pixel, thickness, opacity) {
    const { pixels, nearness, width, height } = this, tolerance = 0.015;
    // u runs along the line's longer direction, and v across it.
    const steep = Math.abs(corners[4 * to + 1] - corners[4 * from + 1]) > Math.abs(corners[4 * to] - corners[4 * from]);
    const u = steep ? 1 : 0, v = 1 - u, uSize = steep ? height : width, vSize = steep ? width : height;
    const forward = corners[4 * from + u] < corners[4 * to + u], a = 4 * (forward ? from : to), b = 4 * (forward ? to : from);
    const length = corners[b + u] - corners[a + u], slope = (corners[b + v] - corners[a + v]) / length;
    const half = (thickness / 2) * Math.sqrt(1 + slope * slope), nearStep = (corners[b + 3] - corners[a + 3]) / length;
    for (let i = Math.max(0, Math.ceil(corners[a + u] - 0.5)), end = Math.min(uSize, corners[b + u] - 0.5); i < end; i++) {
      const gone = i + 0.5 - corners[a + u], middle = corners[a + v] + gone * slope, near = corners[a + 3] + gone * nearStep + tolerance;
      for (let j = Math.max(0, Math.floor(middle - half)); j < middle + half && j < vSize; j++) {
        const at = (steep ? i * width + j : j * width + i) | 0, cover = Math.min(j + 1, middle + half) - Math.max(j, middle - half);
        if (near >= nearness[at]) pixels[at] = blend(pixels[at], pixel, (256 * cover * opacity) | 0);
      }
    }
  }
}

/** Mixes red with blue in one multiplication, and green in another.
 * @param {number} under @param {number} over @param {number} share from 0 to 256 */
function blend(under, over, share) {
  const redBlue = (Math.imul(over & 0xff00ff, share) + Math.imul(under & 0xff00ff, 256 - share)) >>> 8;
  const green = (Math.imul(over & 0xff00, share) + Math.imul(under & 0xff00, 256 - share)) >>> 8;
  return 0xff000000 | (redBlue & 0xff00ff) | (green & 0xff00);
}

let kept = new Raster(1, 1);

/** A cleared raster. Its buffers are used again while the size stays.
 * @param {number} width @param {number} height @param {number} background */
export function rasterOf(width, height, background) {
  const across = Math.max(1, Math.round(width)), down = Math.max(1, Math.round(height));
  if (kept.width !== across || kept.height !== down) kept = new Raster(across, down);
  kept.clear(background);
  return kept;
}
