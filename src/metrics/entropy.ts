export type InformationUnit = 'BITS' | 'NATS';

export function convertFromNats(nats: number, unit: InformationUnit = 'BITS'): number {
  return unit === 'NATS' ? nats : nats / Math.LN2;
}

/** Compensated (Kahan–Babuška) summation: the rounding error does not grow with the number of terms. */
export class StableSum {
  #sum: number = 0;
  #compensation: number = 0;

  add(term: number): void {
    const sum = this.#sum + term;
    this.#compensation += Math.abs(this.#sum) >= Math.abs(term) ? this.#sum - sum + term : term - sum + this.#sum;
    this.#sum = sum;
  }

  get value(): number {
    return this.#sum + this.#compensation;
  }
}

/** The compensated sum of finite `values`. */
export function computeStableSum(values: ArrayLike<number>): number {
  const sum = new StableSum();
  for (let index = 0; index < values.length; index++) sum.add(values[index]);
  return sum.value;
}

/** The entropy, in nats, of the distribution `counts` / `total`. Zero counts are skipped; 0 if `total` is 0. */
export function computeEntropy(counts: ArrayLike<number>, total: number = computeStableSum(counts)): number {
  const sum = new StableSum();
  for (let index = 0; index < counts.length; index++) {
    if (counts[index] > 0) sum.add(counts[index] * Math.log(total / counts[index]));
  }
  return total > 0 ? sum.value / total : 0;
}
