/** Kernel helpers, skills and icons are bundled as text. */
declare module '*.py' {
  const text: string;
  export default text;
}
declare module '*.md' {
  const text: string;
  export default text;
}
declare module '*.svg' {
  const text: string;
  export default text;
}
/** WebAssembly is emitted beside the bundle. The import is its URL or path. */
declare module '*.wasm' {
  const location: string;
  export default location;
}

declare module '*.css';
