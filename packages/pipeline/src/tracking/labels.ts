import { addTo, rowOf, zeros, type Matrix } from '@whospoke/models';

/** Renumbers labels from 0, in order of first appearance. */
export function renumbered(labels: readonly number[]): number[] {
  const numbers = new Map([...new Set(labels)].map((label, number) => [label, number]));
  return labels.map((label) => numbers.get(label)!);
}

/** Per label, its items. The labels run from 0 and skip none. */
export function grouped<Item>(items: readonly Item[], labels: readonly number[]): Item[][] {
  const groups: Item[][] = [];
  items.forEach((item, index) => (groups[labels[index]] ??= []).push(item));
  return groups;
}

/** Per label, the sum of its rows. */
export function pooled(rows: Matrix, labels: readonly number[]): Matrix {
  const sums = zeros(Math.max(...labels) + 1, rows.columns);
  labels.forEach((label, row) => addTo(rowOf(sums, label), rowOf(rows, row)));
  return sums;
}
