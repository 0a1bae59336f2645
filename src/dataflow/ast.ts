/** Offsets are UTF-16 indices into the cell's source as written, and `line` counts from 1. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly line: number;
}

export type Constant = string | number | boolean | null;

/** `name` is absent for `**options`. */
export interface Keyword {
  readonly name?: string;
  readonly value: Expression;
}

/** `key` is absent for `**other`. */
export interface Entry {
  readonly key?: Expression;
  readonly value: Expression;
}

export interface Parameter {
  readonly name: string;
  readonly star?: '*' | '**';
  readonly default?: Expression;
}

/** One `for` of a comprehension, with the `if`s after it. */
export interface Loop {
  readonly target: Expression;
  readonly iterable: Expression;
  readonly conditions: readonly Expression[];
}

type Expressions = readonly Expression[];

/** Parentheses and `await` leave no node. A negative number is a constant. */
export type Expression = Span &
  Readonly<
    | { kind: 'name'; id: string }
    | { kind: 'constant'; value: Constant }
    /** An f-string. A field with a format is `opaque`, since its text is not its value's. */
    | { kind: 'template'; parts: Expressions }
    | { kind: 'attribute'; object: Expression; name: string }
    /** The index of `a[i, j]` is a tuple. */
    | { kind: 'subscript'; object: Expression; index: Expression }
    | { kind: 'slice'; lower?: Expression; upper?: Expression; step?: Expression }
    | { kind: 'call'; callee: Expression; args: Expressions; keywords: readonly Keyword[] }
    | { kind: 'unary'; operator: string; operand: Expression }
    /** Includes `and` and `or`. */
    | { kind: 'binary'; operator: string; left: Expression; right: Expression }
    | { kind: 'compare'; operators: readonly string[]; operands: Expressions }
    | { kind: 'conditional'; test: Expression; body: Expression; otherwise: Expression }
    | { kind: 'list' | 'tuple' | 'set'; items: Expressions }
    | { kind: 'dict'; entries: readonly Entry[] }
    /** `key` is present for a dict. */
    | { kind: 'comprehension'; key?: Expression; element: Expression; loops: readonly Loop[] }
    | { kind: 'lambda'; parameters: readonly Parameter[]; body: Expression }
    | { kind: 'starred'; value: Expression }
    | { kind: 'walrus'; target: Expression; value: Expression }
    | { kind: 'yield'; value?: Expression }
    /** An unknown value, such as a magic's or a syntax error's, and the expressions inside it. */
    | { kind: 'opaque'; parts: Expressions }
  >;

/** `import a.b` binds `a` to the path `a`, and `from a import *` binds `*` to it. */
export interface Import {
  readonly local: string;
  readonly path: string;
}

export type Block = readonly Statement[];

/** An `except`. One that names no types catches everything. */
export interface Handler {
  readonly line: number;
  readonly types: Expressions;
  readonly target?: Expression;
  readonly body: Block;
}

export type Statement = Span &
  Readonly<
    | { kind: 'expression'; value: Expression }
    /** `a = b = 1` has two targets. */
    | { kind: 'assign'; targets: Expressions; value: Expression }
    /** `a += 1`, whose operator is `+`. */
    | { kind: 'update'; target: Expression; operator: string; value: Expression }
    | { kind: 'import'; names: readonly Import[] }
    | { kind: 'delete'; targets: Expressions }
    | { kind: 'return'; value?: Expression }
    | { kind: 'assert' | 'raise'; values: Expressions }
    | { kind: 'global' | 'nonlocal'; names: readonly string[] }
    | { kind: 'break' | 'continue' }
    /** An `elif` is an `if` inside `otherwise`. */
    | { kind: 'if' | 'while'; test: Expression; body: Block; otherwise: Block }
    | { kind: 'for'; target: Expression; iterable: Expression; body: Block; otherwise: Block }
    | {
        kind: 'with';
        items: readonly { readonly value: Expression; readonly target?: Expression }[];
        body: Block;
      }
    | {
        kind: 'try';
        body: Block;
        handlers: readonly Handler[];
        otherwise: Block;
        final: Block;
      }
    | { kind: 'match'; subject: Expression; cases: readonly Block[] }
    | { kind: 'function'; name: string; parameters: readonly Parameter[]; body: Block }
    | { kind: 'class'; name: string; bases: Expressions; body: Block }
  >;

export type ExpressionOf<K extends Expression['kind']> = Expression & { kind: K };
export type StatementOf<K extends Statement['kind']> = Statement & { kind: K };

/** A line of IPython that is not Python, such as `%cd data`, `!ls` or `%%bash`. */
export interface Magic {
  readonly line: number;
  readonly text: string;
}

/** One cell's code, as plain data. */
export interface Module {
  readonly source: string;
  /** With a syntax error, this holds the statements that could still be read. */
  readonly body: Block;
  readonly magics: readonly Magic[];
  readonly hasError: boolean;
}

/** The blocks directly inside a statement that run in the same scope. */
export function blocksOf(statement: Statement): readonly Block[] {
  switch (statement.kind) {
    case 'if':
    case 'while':
    case 'for':
      return [statement.body, statement.otherwise];
    case 'with':
      return [statement.body];
    case 'try':
      return [
        statement.body,
        ...statement.handlers.map(handler => handler.body),
        statement.otherwise,
        statement.final
      ];
    case 'match':
      return statement.cases;
    default:
      return [];
  }
}
