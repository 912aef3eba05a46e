// For the lint, which does not install these packages.
declare module '@napi-rs/canvas';
declare module '@tensorflow/tfjs';
declare module '@tensorflow/tfjs-node';
declare module '@watchable/unpromise';
declare module 'debug';
