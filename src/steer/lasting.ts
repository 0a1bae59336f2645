import { doingsOf } from '../agent/approval/doings';
import { argument, type Operation } from '../dataflow/operations';
import { textOf } from '../dataflow/values';
import { filesOf } from '../monitor/rules/code/files';
import type { CodeCell, Subject } from '../monitor/subject';
import { quote } from '../summary/words';

/** Something that a cell does outside the kernel, and that no version takes back. */
export interface Lasting {
  /** The end of a sentence that begins with the cell. */
  readonly does: string;
  /** The file that it only writes afresh, which does no harm while the variables are the same. */
  readonly rewrites?: { readonly path?: string };
}

const SENDS =
  /^((requests|httpx)\.(post|put|patch|delete)|.*\.(sendmail|send_message|put_object|upload_file\w*|chat_postMessage))$/;
const STORES = /^(to_sql|to_gbq|write_database|insert_(one|many))$/;
const CHANGES_ROWS = /^\s*(insert|update|delete|drop|alter|truncate|merge)\s/i;
/** A command that only looks, or that does nothing new the second time. */
const HARMLESS =
  /^((ls|dir|pwd|cat|head|tail|wc|du|df|nvidia-smi|mkdir|(python3? -m )?pip3?|uv|conda|mamba)\b[^>;&\n]*)$/;

function ofCall(call: Operation): string[] {
  const { kind, name, imported } = call;
  if (kind !== 'call') return [];
  if (SENDS.test(imported ?? `.${name}`)) return ['sends something over the network'];
  const isChange =
    /^execute(many|script)?$/.test(name) && CHANGES_ROWS.test(textOf(argument(call, 0)) ?? '');
  return STORES.test(name) || isChange ? ['changes a database'] : [];
}

function appends(call: Operation): boolean {
  const isMethod = call.subject !== undefined && !call.imported;
  const at = call.name === 'open' ? Number(!isMethod) : undefined;
  return textOf(argument(call, at, 'mode'))?.includes('a') ?? false;
}

/** As far as the code shows. Files in a run's folder are left out, since versions hold those. */
export function lastingOf({ code, runs }: Subject, cell: CodeCell): Lasting[] {
  const isOutside = (path = ''): boolean => !runs.some(({ dir }) => path.includes(`${dir}/`));
  const upTo = [
    ...code.slice(
      0,
      Math.max(
        0,
        code.findIndex(({ id }) => id === cell.id)
      )
    ),
    cell
  ];
  const files = upTo.flatMap(({ facts }) => filesOf(facts));
  const written = filesOf(cell.facts)
    .filter(({ access, path }) => access === 'writes' && isOutside(path))
    .map(({ path, operation }): Lasting => {
      const file = path ? quote(path) : 'a file';
      if (appends(operation)) return { does: `adds to ${file}` };
      const isInput = path && files.find(one => one.path === path)?.access === 'reads';
      if (isInput) return { does: `writes over ${file}, which the notebook reads` };
      return { does: `writes over ${file}`, rewrites: { path } };
    });
  const others = doingsOf(cell).flatMap(([doing, target]) => {
    if (doing === 'delete' && isOutside(target)) return `deletes or moves ${quote(target)}`;
    return doing === 'process' && !HARMLESS.test(target) ? 'starts another program' : [];
  });
  return [
    ...written,
    ...[...others, ...cell.facts.operations.flatMap(ofCall)].map(does => ({ does }))
  ];
}
