const kept = [];

export default async function clean() {
    return new Array(20).fill(0);
}

export function leaky() {
    kept.push(new Array(20).fill(0));
}

export function fails() {
    throw new Error('out of paper');
}
