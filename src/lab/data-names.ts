/** False for code, documents and pictures. What else a file holds is for the reader to find out. */
export function mayBeData(path: string): boolean {
  return !/\.(md|py|r|sql|ipynb|png|jpe?g|svg|html?|pdf)$/i.test(path);
}
