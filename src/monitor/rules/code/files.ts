import type { CellFacts } from '../../../dataflow/facts';
import { type FileAccess, fileAccess } from '../../../dataflow/files';
import { argument, type Operation } from '../../../dataflow/operations';
import { textOf } from '../../../dataflow/values';
import { remembered } from '../walk';

const COPIERS = /^(shutil\.(copy|copy2|copyfile|move)|os\.(rename|replace)|.*\.urlretrieve)$/;

/** The files that a cell's code reads and writes, those that it copies or downloads to included. */
export const filesOf = remembered(({ operations }: CellFacts) =>
  operations.flatMap((operation): (FileAccess & { operation: Operation })[] => {
    const file: FileAccess | undefined = COPIERS.test(operation.imported ?? '')
      ? { access: 'writes', path: textOf(argument(operation, 1, 'dst', 'filename')) }
      : fileAccess(operation);
    return file ? [{ ...file, operation }] : [];
  })
);
