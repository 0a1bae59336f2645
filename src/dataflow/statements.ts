import type { Block, Expression, Handler, Import, Statement } from './ast';
import { ExpressionReader } from './expressions';
import { MAX_DEPTH, type Syntax } from './syntax';

const childOf = (node: Syntax | undefined, type: string): Syntax | undefined =>
  node?.children.find(child => child.type === type);

/** The statements in a cell's syntax. Annotations, decorators and `pass` leave no node. */
export function readStatements(root: Syntax, source: string): Block {
  const reader = new ExpressionReader(source);

  function block(node: Syntax | undefined): Block {
    const statements: Statement[] = [];
    for (const child of node?.children ?? []) for (const one of read(child)) statements.push(one);
    return statements;
  }
  const bodyOf = (node: Syntax | undefined): Block => block(childOf(node, 'block'));

  /** `value as target` in a `with` or an `except`. */
  const aliased = (node: Syntax): { value: Expression; target?: Expression } => {
    const pattern = childOf(node, 'as_pattern');
    return pattern
      ? { value: reader.child(pattern, 0), target: reader.child(pattern, -1) }
      : { value: reader.child(node, 0) };
  };

  function imported(node: Syntax, module?: string): Import {
    const [name, alias] = node.type === 'aliased_import' ? node.children : [node];
    const path = reader.text(name);
    if (module === undefined) {
      const top = path.split('.')[0]!;
      return alias ? { local: reader.text(alias), path } : { local: top, path: top };
    }
    return { local: reader.text(alias ?? name), path: path === '*' ? module : `${module}.${path}` };
  }

  function simple(node: Syntax): Statement[] {
    const { start, end, line } = node;
    let inner = node.children[0];
    if (inner?.type === 'augmented_assignment') {
      const operator = inner.tokens[0]?.text.slice(0, -1) ?? '';
      const [target, value] = [reader.child(inner, 0), reader.child(inner, -1)];
      return [{ kind: 'update', start, end, line, target, operator, value }];
    }
    const targets: Expression[] = [];
    for (; inner?.type === 'assignment'; inner = inner.children.at(-1)) {
      targets.push(reader.child(inner, 0));
    }
    if (!inner || inner.type === 'type') return [];
    if (targets.length > 0) {
      return [{ kind: 'assign', start, end, line, targets, value: reader.read(inner) }];
    }
    const value = reader.joined(node);
    if (value.kind === 'opaque' && value.parts.length === 0) return [];
    return [{ kind: 'expression', start, end, line, value }];
  }

  function read(node: Syntax): Block {
    const { start, end, line, type, children } = node;
    const span = { start, end, line };
    switch (type) {
      case 'expression_statement':
        return simple(node);
      case 'print_statement': {
        const callee = { kind: 'name', ...span, end: start + 'print'.length, id: 'print' } as const;
        const args = reader.all(children);
        const value = { kind: 'call', ...span, callee, args, keywords: [] } as const;
        return [{ kind: 'expression', ...span, value }];
      }
      case 'import_statement':
        return [{ kind: 'import', ...span, names: children.map(name => imported(name)) }];
      case 'import_from_statement': {
        const names = children.slice(1).map(name => imported(name, reader.text(children[0])));
        return [{ kind: 'import', ...span, names }];
      }
      case 'delete_statement': {
        const target = reader.child(node, 0);
        return [
          { kind: 'delete', ...span, targets: target.kind === 'tuple' ? target.items : [target] }
        ];
      }
      case 'return_statement':
        return [{ kind: 'return', ...span, value: children[0] && reader.read(children[0]) }];
      case 'assert_statement':
        return [{ kind: 'assert', ...span, values: reader.all(children) }];
      case 'raise_statement':
        return [{ kind: 'raise', ...span, values: reader.all(children) }];
      case 'global_statement':
      case 'nonlocal_statement': {
        const names = children.map(name => reader.text(name));
        return [{ kind: type === 'global_statement' ? 'global' : 'nonlocal', ...span, names }];
      }
      case 'break_statement':
        return [{ kind: 'break', ...span }];
      case 'continue_statement':
        return [{ kind: 'continue', ...span }];
      case 'if_statement':
      case 'while_statement': {
        const kind = type === 'if_statement' ? 'if' : 'while';
        const branches = [node, ...children.filter(child => child.type === 'elif_clause')];
        return branches.slice(0, MAX_DEPTH).reduceRight(
          (otherwise: Block, branch): Block => {
            const [test, body] = [reader.child(branch, 0), bodyOf(branch)];
            return [{ kind, start: branch.start, end, line: branch.line, test, body, otherwise }];
          },
          bodyOf(childOf(node, 'else_clause'))
        );
      }
      case 'for_statement': {
        const [target, iterable] = [reader.child(node, 0), reader.child(node, 1)];
        const otherwise = bodyOf(childOf(node, 'else_clause'));
        return [{ kind: 'for', ...span, target, iterable, body: bodyOf(node), otherwise }];
      }
      case 'with_statement': {
        const items = childOf(node, 'with_clause')?.children.map(aliased) ?? [];
        return [{ kind: 'with', ...span, items, body: bodyOf(node) }];
      }
      case 'try_statement': {
        const handlers = children
          .filter(child => child.type === 'except_clause')
          .map((clause): Handler => {
            const { value, target } = aliased(clause);
            const named = value.kind === 'tuple' ? value.items : [value];
            const types = clause.children[0]?.type === 'block' ? [] : named;
            return { line: clause.line, types, target, body: bodyOf(clause) };
          });
        const otherwise = bodyOf(childOf(node, 'else_clause'));
        const final = bodyOf(childOf(node, 'finally_clause'));
        return [{ kind: 'try', ...span, body: bodyOf(node), handlers, otherwise, final }];
      }
      case 'match_statement': {
        const cases = childOf(node, 'block')?.children.map(bodyOf) ?? [];
        return [{ kind: 'match', ...span, subject: reader.child(node, 0), cases }];
      }
      case 'function_definition': {
        const name = reader.text(children[0]);
        const parameters = reader.parameters(childOf(node, 'parameters'));
        return [{ kind: 'function', ...span, name, parameters, body: bodyOf(node) }];
      }
      case 'class_definition': {
        const list = childOf(node, 'argument_list')?.children ?? [];
        const bases = reader.all(list.filter(base => base.type !== 'keyword_argument'));
        const name = reader.text(children[0]);
        return [{ kind: 'class', ...span, name, bases, body: bodyOf(node) }];
      }
      case 'decorated_definition':
      case 'block':
      case 'ERROR':
        return block(node);
      default:
        return [];
    }
  }

  return block(root);
}
