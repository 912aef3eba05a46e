// What passes between the probe's threads.

export interface ProbeOptions {
    folder: string;
    sites: boolean;
    heap: boolean;
    patience: number; // scales the longest pause, and the share of the time in pauses
}

export interface WatcherData {
    settings: ProbeOptions;
    tableFd: number;
    nativeFd: number | null;
    gateCells: Int32Array;
}

export interface Frame {
    name: string;
    url: string;
    line: number; // from 1, or 0
}

export interface Stack {
    kind: number; // a TableStackKind
    frames: Frame[]; // the innermost first
    bytes: number;
    variance: number;
    samples: number;
}

export interface Status {
    isDue: boolean;
    isSampling: boolean;
    trouble: string;
}

export interface Reading {
    pauseSeconds: number;
    gauges: Record<string, number>;
    workers: { frames: Frame[]; stackBytes: number }[];
}
