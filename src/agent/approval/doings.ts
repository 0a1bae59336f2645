import type { Expression, Module } from '../../dataflow/ast';
import type { CellFacts } from '../../dataflow/facts';
import { fileAccess } from '../../dataflow/files';
import { type Operation, argument } from '../../dataflow/operations';
import { type Value, textOf } from '../../dataflow/values';

/** What a cell is about to do, and to what. The kernel says which of these need approval. */
export type Doing = [
  doing: 'read' | 'write' | 'delete' | 'process' | 'network' | 'secret',
  target: string
];

export interface CellCode {
  readonly module: Module;
  readonly facts: CellFacts;
}

/** What the calls with these full names do to their arguments, in order. */
const ON_PATHS: readonly [name: RegExp, ...doings: (Doing[0] | undefined)[]][] = [
  [/^(os\.(remove|unlink|rmdir|removedirs)|shutil\.rmtree)$/, 'delete'],
  [/^os\.(rename|replace)$/, 'delete', 'write'],
  // The destination of the others may be a folder, which only running the cell can tell.
  [/^shutil\.move$/, 'delete'],
  [/^shutil\.copyfile$/, 'read', 'write'],
  [/^(shutil\.copy2?|os\.path\.expanduser)$/, 'read'],
  [/^urllib\.request\.urlretrieve$/, undefined, 'write'],
  [/^os\.(getenv|environ\.(get|pop))$/, 'secret']
];

const STARTS =
  /^(subprocess\.(run|call|check_call|check_output|Popen|get(status)?output)|os\.(system|popen|startfile|(exec|spawn|posix_spawn)\w*)|pexpect\.(run|spawn)|asyncio\.create_subprocess_\w+)$/;

const CONNECTS = new RegExp(
  `^(${[
    '(requests|httpx)\\.(get|post|put|patch|delete|head|request|stream)',
    'urllib\\.request\\.url(open|retrieve)',
    'socket\\.create_connection',
    'http\\.client\\.HTTPS?Connection',
    '(ftplib\\.FTP|smtplib\\.SMTP)\\w*',
    'sklearn\\.datasets\\.fetch_\\w+',
    '(seaborn|datasets)\\.load_dataset',
    '(kagglehub|huggingface_hub|yfinance|nltk|gdown|wget)\\.\\w*download',
    '(psycopg2?|pymysql|pyodbc|mysql\\.connector|snowflake\\.connector)\\.connect',
    'boto3\\.(client|resource)',
    'pandas\\.read_gbq'
  ].join('|')})$`
);

const DASK = /^(dask\.)?distributed\.(Client|LocalCluster)$/;

const SHELL_CELL = /^%%(?:script\s+(.*)|(bash|sh|cmd|perl|ruby|python\d?|pypy)\b.*)/;
const SHELL_LINE = /^(?:%{1,2}(?:sx|system|!)\s*|!{1,2}\s*|%(?=(?:ls|cat|cp|mv|rm|rmdir|mkdir)\b))/;
const INSTALLER = /^%?((?:pip3?|uv|conda|mamba|micromamba)\s[^]*)/;
const URL_START = /^[a-z][a-z\d+]+:\/\//i;

const firstOperand = (text: string): string | undefined =>
  /^\S+(?:\s+-\S+)*\s+(?:"([^"]+)"|'([^']+)'|(\S+))/.exec(text)?.slice(1).find(Boolean);

function ofMagic({ code, name, line }: Operation, source: string): Doing[] {
  const lines = source.split('\n').slice(line);
  const body = code.startsWith('%%') ? `\n${lines.join('\n')}` : '';
  const script = SHELL_CELL.exec(code);
  const command = script
    ? (script[1] ?? script[2]!)
    : SHELL_LINE.test(code)
      ? code.replace(SHELL_LINE, '')
      : INSTALLER.exec(code)?.[1];
  if (command !== undefined) return [['process', (command + body).trim()]];
  if (!code.startsWith('%')) return [];
  const operand = firstOperand(code);
  if (name === 'env' && !/^%env\s+\w+[\s=]+\S/.test(code)) return [['secret', operand ?? '']];
  if (!operand || /[{$]/.test(operand)) return [];
  if (/^(writefile|file|save)$/.test(name)) return [['write', operand]];
  return /^(load|pycat)$/.test(name) ? [['read', operand]] : [];
}

function commandOf(value: Value | undefined): string {
  const word = (item: Value): string =>
    textOf(item) ?? (item.imported === 'sys.executable' ? 'python' : '…');
  return value?.items?.map(word).join(' ') ?? textOf(value) ?? '';
}

/**
 * Dask connects from a thread of its own, and tries again for a long while if the guard stops it.
 * A cluster that it starts is on this computer.
 */
function clusterOf(call: Operation): string {
  const given = argument(
    call,
    call.name === 'Client' ? 0 : undefined,
    'address',
    'scheduler_file',
    'host'
  );
  if (!given || given.classes?.[0]?.endsWith('LocalCluster')) return '127.0.0.1';
  const address = argument(call, undefined, 'scheduler_file') ? '' : (textOf(given) ?? '');
  return URL_START.test(address) ? address : address.replace(/:\d+$/, '');
}

function ofCall(call: Operation): Doing[] {
  const { name, imported = '', subject, args } = call;
  const first = argument(call, 0, 'args', 'cmd', 'command');
  if (STARTS.test(imported)) return [['process', commandOf(first)]];
  if (DASK.test(imported)) return [['network', clusterOf(call)]];
  if (/^pip\.(.*\.)?main$/.test(imported)) return [['process', `pip ${commandOf(first)}`]];
  if (/^keyring\.get_/.test(imported) || /^os\.environ\.(items|values)$/.test(imported)) {
    return [['secret', '']];
  }
  if (/^dotenv\.(load_dotenv|dotenv_values)$/.test(imported) && textOf(first)) {
    return [['read', textOf(first)!]];
  }
  if (/^(print|pprint|display|dict|str)$/.test(name) && first?.imported === 'os.environ') {
    return [['secret', '']];
  }
  const [, ...doings] = ON_PATHS.find(([pattern]) => pattern.test(imported)) ?? [];
  const found = doings.flatMap((doing, position): Doing[] => {
    const target = textOf(argument(call, position));
    return doing && target ? [[doing, target]] : [];
  });
  if (CONNECTS.test(imported)) {
    const url = args.map(({ value }) => textOf(value)).find(text => URL_START.test(text ?? ''));
    const bare = /^(socket|http|ftplib|smtplib)\./.test(imported);
    const host = argument(call, bare ? 0 : undefined, 'host');
    found.push(['network', url ?? textOf(host?.items?.[0] ?? host)?.replace(/:\d+$/, '') ?? '']);
  }
  if (/^(unlink|rmdir)$/.test(name) && textOf(subject)) found.push(['delete', textOf(subject)!]);
  if (imported === 'sqlalchemy.create_engine' && URL_START.test(textOf(first) ?? '')) {
    found.push(['read', textOf(first)!]);
  }
  const file = fileAccess(call);
  if (file?.path) found.push([file.access === 'reads' ? 'read' : 'write', file.path]);
  return found;
}

/** `os.environ["NAME"]` is no operation, so it is looked for in the tree. Setting one reads none. */
function variablesIn(tree: unknown): Doing[] {
  if (typeof tree !== 'object' || tree === null) return [];
  const node = tree as Expression;
  if (node.kind === 'subscript' && node.index.kind === 'constant') {
    const { object } = node;
    const name = object.kind === 'attribute' ? object.name : object.kind === 'name' && object.id;
    if (name === 'environ') return [['secret', String(node.index.value)]];
  }
  return Object.entries(tree).flatMap(([key, part]) =>
    key === 'targets' ? [] : variablesIn(part)
  );
}

/** All that the code shows for certain. A path that it works out is left to the kernel's guard. */
export function doingsOf({ module, facts }: CellCode): Doing[] {
  const found = facts.operations.flatMap((operation): Doing[] => {
    if (operation.kind === 'magic') return ofMagic(operation, module.source);
    if (operation.kind === 'call') return ofCall(operation);
    const showsAll = operation.kind === 'show' && operation.subject?.imported === 'os.environ';
    return showsAll ? [['secret', '']] : [];
  });
  return [...found, ...variablesIn(module.body)];
}
