import type { Expression, Keyword, Loop, Parameter } from './ast';
import type { Syntax } from './syntax';

const ESCAPE =
  /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-7]{1,3}|\r?\n|[\\'"abfnrtv])/g;
const CONTROLS = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' })
);

function unescape(text: string): string {
  if (!text.includes('\\')) return text;
  return text.replace(ESCAPE, (_, code: string) => {
    if (/^[xuU]/.test(code)) return String.fromCodePoint(parseInt(code.slice(1), 16));
    if (/^\d/.test(code)) return String.fromCodePoint(parseInt(code, 8));
    return code.endsWith('\n') ? '' : (CONTROLS.get(code) ?? code);
  });
}

/** Turns one cell's syntax into expressions. A part that a syntax error took away is opaque. */
export class ExpressionReader {
  constructor(private readonly source: string) {}

  text(node: Syntax | undefined): string {
    return node ? this.source.slice(node.start, node.end) : '';
  }

  child(node: Syntax, index: number): Expression {
    const child = node.children.at(index);
    const { start, end, line } = node;
    return child ? this.read(child) : { kind: 'opaque', start, end, line, parts: [] };
  }

  all(nodes: readonly Syntax[]): Expression[] {
    return nodes.map(node => this.read(node));
  }

  /** The children from an index on: a tuple if commas join them, else the only one. */
  joined(node: Syntax, from = 0): Expression {
    const items = node.children.slice(from);
    if (!items[0] || !node.tokens.some(token => token.text === ',')) return this.child(node, from);
    const { start, line } = items[0];
    return { kind: 'tuple', start, end: items.at(-1)!.end, line, items: this.all(items) };
  }

  parameters(node: Syntax | undefined): Parameter[] {
    return (node?.children ?? []).flatMap((parameter): Parameter[] => {
      const [, star, name] = /^(\*{0,2})\s*([\p{ID_Continue}]*)/u.exec(this.text(parameter))!;
      if (!name) return [];
      if (star) return [{ name, star: star as '*' | '**' }];
      const hasDefault = parameter.type.endsWith('default_parameter');
      return [hasDefault ? { name, default: this.child(parameter, -1) } : { name }];
    });
  }

  read(node: Syntax): Expression {
    const { start, end, line, type, children, tokens } = node;
    switch (type) {
      case 'identifier':
        return { kind: 'name', start, end, line, id: this.text(node) };
      case 'integer':
      case 'float': {
        const value = Number(this.text(node).replaceAll('_', '') || NaN);
        if (Number.isNaN(value)) break;
        return { kind: 'constant', start, end, line, value };
      }
      case 'true':
      case 'false':
      case 'none':
        return {
          kind: 'constant',
          start,
          end,
          line,
          value: type === 'none' ? null : type === 'true'
        };
      case 'string':
        return this.string(node, [node]);
      case 'concatenated_string':
        return this.string(node, children);
      case 'attribute': {
        const object = this.child(node, 0);
        return { kind: 'attribute', start, end, line, object, name: this.text(children.at(-1)) };
      }
      case 'subscript': {
        const object = this.child(node, 0);
        return { kind: 'subscript', start, end, line, object, index: this.joined(node, 1) };
      }
      case 'slice': {
        const parts: Expression[] = [];
        children.forEach((child, index) => {
          parts[tokens.filter(colon => colon.at <= index).length] = this.read(child);
        });
        const [lower, upper, step] = parts;
        return { kind: 'slice', start, end, line, lower, upper, step };
      }
      case 'call':
        return this.call(node);
      case 'not_operator':
      case 'unary_operator': {
        const operator = tokens[0]?.text ?? '';
        const operand = this.child(node, 0);
        if (operator === '-' && operand.kind === 'constant' && typeof operand.value === 'number') {
          return { kind: 'constant', start, end, line, value: -operand.value };
        }
        return { kind: 'unary', start, end, line, operator, operand };
      }
      case 'binary_operator':
      case 'boolean_operator': {
        const [left, right] = [this.child(node, 0), this.child(node, -1)];
        return { kind: 'binary', start, end, line, operator: tokens[0]?.text ?? '', left, right };
      }
      case 'comparison_operator': {
        const operators = tokens.map(token => token.text);
        return { kind: 'compare', start, end, line, operators, operands: this.all(children) };
      }
      case 'conditional_expression': {
        const [body, test] = [this.child(node, 0), this.child(node, 1)];
        return {
          kind: 'conditional',
          start,
          end,
          line,
          test,
          body,
          otherwise: this.child(node, 2)
        };
      }
      case 'tuple_pattern':
        if (children.length === 1 && tokens.length === 0) return this.child(node, 0);
        return { kind: 'tuple', start, end, line, items: this.all(children) };
      case 'tuple':
      case 'expression_list':
      case 'pattern_list':
        return { kind: 'tuple', start, end, line, items: this.all(children) };
      case 'list':
      case 'list_pattern':
      case 'set':
        return {
          kind: type === 'set' ? type : 'list',
          start,
          end,
          line,
          items: this.all(children)
        };
      case 'dictionary': {
        const entries = children.map(entry => ({
          key: entry.type === 'pair' ? this.child(entry, 0) : undefined,
          value: this.child(entry, -1)
        }));
        return { kind: 'dict', start, end, line, entries };
      }
      case 'list_comprehension':
      case 'set_comprehension':
      case 'dictionary_comprehension':
      case 'generator_expression':
        return this.comprehension(node);
      case 'lambda': {
        const parameters = this.parameters(children.at(-2));
        return { kind: 'lambda', start, end, line, parameters, body: this.child(node, -1) };
      }
      case 'list_splat':
      case 'list_splat_pattern':
        return { kind: 'starred', start, end, line, value: this.child(node, 0) };
      case 'named_expression': {
        const target = this.child(node, 0);
        return { kind: 'walrus', start, end, line, target, value: this.child(node, -1) };
      }
      case 'yield':
        return { kind: 'yield', start, end, line, value: children[0] && this.read(children[0]) };
      case 'parenthesized_expression':
      case 'as_pattern_target':
      case 'await':
        return this.child(node, 0);
    }
    return { kind: 'opaque', start, end, line, parts: this.all(children) };
  }

  private call(node: Syntax): Expression {
    const { start, end, line } = node;
    const list = node.children.at(-1);
    const args: Expression[] = [];
    const keywords: Keyword[] = [];
    for (const argument of list?.type === 'generator_expression'
      ? [list]
      : (list?.children ?? [])) {
      if (argument.type === 'keyword_argument') {
        keywords.push({ name: this.text(argument.children[0]), value: this.child(argument, -1) });
      } else if (argument.type === 'dictionary_splat') {
        keywords.push({ value: this.child(argument, 0) });
      } else {
        args.push(this.read(argument));
      }
    }
    const callee = this.child(node, 0);
    // The grammar reads `[*f(x)]` as a call of `*f`.
    if (callee.kind === 'starred') {
      const inner = callee.value;
      const value: Expression = {
        kind: 'call',
        start: inner.start,
        end,
        line,
        callee: inner,
        args,
        keywords
      };
      return { kind: 'starred', start, end, line, value };
    }
    return { kind: 'call', start, end, line, callee, args, keywords };
  }

  private comprehension(node: Syntax): Expression {
    const { start, end, line, children } = node;
    const loops: (Loop & { conditions: Expression[] })[] = [];
    for (const clause of children) {
      if (clause.type === 'if_clause') loops.at(-1)?.conditions.push(this.child(clause, 0));
      if (clause.type !== 'for_in_clause') continue;
      loops.push({
        target: this.child(clause, 0),
        iterable: this.joined(clause, 1),
        conditions: []
      });
    }
    const pair = children[0]?.type === 'pair' ? children[0] : undefined;
    const element = pair ? this.child(pair, -1) : this.child(node, 0);
    const key = pair && this.child(pair, 0);
    return { kind: 'comprehension', start, end, line, key, element, loops };
  }

  private string(node: Syntax, strings: readonly Syntax[]): Expression {
    const parts: Expression[] = [];
    let whole: string | undefined = '';
    for (const { children } of strings) {
      const prefix = this.text(children[0]).toLowerCase();
      for (const part of children.slice(1)) {
        const { start, end, line } = part;
        if (part.type === 'string_content') {
          let value = this.text(part);
          if (prefix.includes('f')) value = value.replace(/([{}])\1/g, '$1');
          if (!prefix.includes('r')) value = unescape(value);
          parts.push({ kind: 'constant', start, end, line, value });
          if (whole !== undefined) whole += value;
        } else {
          const field = this.child(part, 0);
          const plain = part.children.length === 1 && !/=\s*}$/.test(this.text(part));
          parts.push(plain ? field : { kind: 'opaque', start, end, line, parts: [field] });
          whole = undefined;
        }
      }
    }
    const { start, end, line } = node;
    return whole === undefined
      ? { kind: 'template', start, end, line, parts }
      : { kind: 'constant', start, end, line, value: whole };
  }
}
