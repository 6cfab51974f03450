const pending: (() => unknown)[] = [];

/** Registers work for the end of the test file. The last one registered runs first. */
export function afterFile(work: () => unknown) {
  pending.push(work);
}

export async function cleanUp() {
  for (const work of pending.splice(0).reverse()) await work();
}
