/** Says what is being done and how long it took. It uses stderr, so a command's own output stays clean. */
export async function withProgress<Result>(activity: string, work: () => Promise<Result>): Promise<Result> {
  const startedAtMs = performance.now();
  console.error(`${activity}…`);
  const result = await work();
  console.error(`  done in ${((performance.now() - startedAtMs) / 1000).toFixed(1)} s`);
  return result;
}
