// JupyterLab fills each cell before it joins the document, and Yjs warns about that every time.
const { warn } = console;
console.warn = (...parts) => {
  if (!/Add Yjs type to a document|yjs#509|Clipboard API/.test(parts.join(' '))) warn(...parts);
};
