// What passes between the probe's threads.

export interface ProbeOptions {
    folder: string;
    sites: boolean;
    heap: boolean;
    light: boolean; // reads the heap seldom, and never with a long pause
    patience: number; // scales the longest pause, and the share of the time in pauses
    visit?: { pid: number; began: number }; // if it entered a running program, whose uptime that was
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
    column?: number; // from 0
    scriptId?: string;
}

export interface ScriptFacts {
    id: string;
    file: string;
    length: number;
    startLine: number;
    startColumn: number;
    mapUrl: string;
}

export interface Stack {
    kind: number; // a TableStackKind
    frames: Frame[]; // the innermost first
    bytes: number;
    variance: number;
    samples: number;
    node?: number; // its id in V8's profile
}

export interface Status {
    isDue: boolean;
    isSampling: boolean;
    isTooLarge: boolean; // to force a collection in light mode
    ownGauges?: Record<string, number>; // then, after a collection of the program's own
    trouble: string;
}

export interface Reading {
    pauseSeconds: number;
    workSeconds: number; // the pause, less the time spent waiting for a CPU
    gauges: Record<string, number>;
    counted: Stack[]; // what the agent counts itself: running workers, and live tensors
}
