/** Columns per panel. Two rows of four vectors fill the 16 SIMD registers of x86-64. */
const PANEL: usize = 16;

/** Rearranges a matrix into panels of 16 columns, each contiguous, the last padded with zeros. */
export function pack(
  source: usize,
  rows: usize,
  columns: usize,
  rowStride: usize,
  columnStride: usize,
  panels: usize,
): void {
  for (let first: usize = 0; first < columns; first += PANEL) {
    for (let row: usize = 0; row < rows; row++) {
      for (let column = first; column < first + PANEL; column++, panels += 4) {
        const from = source + (row * rowStride + column * columnStride) * 4;
        store<f32>(panels, column < columns ? load<f32>(from) : 0);
      }
    }
  }
}

/** `out = left × panels`, where `left` is rows × depth and `width` is a whole number of panels. */
export function multiply(
  left: usize,
  rows: usize,
  depth: usize,
  panels: usize,
  width: usize,
  out: usize,
): void {
  for (let column: usize = 0; column < width; column += PANEL) {
    const panel = panels + column * depth * 4;
    for (let row: usize = 0; row < rows; row += 2) {
      const from = left + row * depth * 4;
      const to = out + (row * width + column) * 4;
      if (row + 1 < rows) multiplyTwoRows(from, depth * 4, panel, to, width * 4);
      else multiplyRow(from, depth * 4, panel, to);
    }
  }
}

function multiplyTwoRows(left: usize, bytes: usize, panel: usize, out: usize, gap: usize): void {
  let a0 = f32x4.splat(0);
  let a1 = a0;
  let a2 = a0;
  let a3 = a0;
  let b0 = a0;
  let b1 = a0;
  let b2 = a0;
  let b3 = a0;
  for (const end = left + bytes; left < end; left += 4, panel += PANEL * 4) {
    const a = v128.load32_splat(left);
    const b = v128.load32_splat(left + bytes);
    let right = v128.load(panel);
    a0 = addProduct(a0, a, right);
    b0 = addProduct(b0, b, right);
    right = v128.load(panel, 16);
    a1 = addProduct(a1, a, right);
    b1 = addProduct(b1, b, right);
    right = v128.load(panel, 32);
    a2 = addProduct(a2, a, right);
    b2 = addProduct(b2, b, right);
    right = v128.load(panel, 48);
    a3 = addProduct(a3, a, right);
    b3 = addProduct(b3, b, right);
  }
  storePanelRow(out, a0, a1, a2, a3);
  storePanelRow(out + gap, b0, b1, b2, b3);
}

function multiplyRow(left: usize, bytes: usize, panel: usize, out: usize): void {
  let a0 = f32x4.splat(0);
  let a1 = a0;
  let a2 = a0;
  let a3 = a0;
  for (const end = left + bytes; left < end; left += 4, panel += PANEL * 4) {
    const a = v128.load32_splat(left);
    a0 = addProduct(a0, a, v128.load(panel));
    a1 = addProduct(a1, a, v128.load(panel, 16));
    a2 = addProduct(a2, a, v128.load(panel, 32));
    a3 = addProduct(a3, a, v128.load(panel, 48));
  }
  storePanelRow(out, a0, a1, a2, a3);
}

export function addProduct(sum: v128, a: v128, b: v128): v128 {
  return f32x4.add(sum, f32x4.mul(a, b));
}

function storePanelRow(out: usize, v0: v128, v1: v128, v2: v128, v3: v128): void {
  v128.store(out, v0);
  v128.store(out, v1, 16);
  v128.store(out, v2, 32);
  v128.store(out, v3, 48);
}
