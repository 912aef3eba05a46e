/**
 * Calls an exported function again and again, in a process of its own, with `soak call`. Rejects
 * with soak's summary if the function leaks, throws or cannot be judged.
 *
 * @param file The module: a path from the working directory, or a `file:` URL.
 * @param exportName A function of no arguments, plain or async. By default, the default export.
 */
export function assertNoLeak(file: string | URL, exportName?: string): Promise<void>;
