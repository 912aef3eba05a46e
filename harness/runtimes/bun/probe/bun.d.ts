// The little of Bun that the probe uses.

declare const Bun: {
    main: string;
    isMainThread: boolean;
    gc(isFull: boolean): number;
    generateHeapSnapshot(format: 'v8'): unknown;
};

declare module 'bun:jsc' {
    export function heapSize(): number;
}
