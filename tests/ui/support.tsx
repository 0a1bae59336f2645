// The panel on a stand-in for a session, whose view each test sets.
import { RenderMimeRegistry, standardRendererFactories } from '@jupyterlab/rendermime';
import { nullTranslator } from '@jupyterlab/translation';
import { marked } from 'marked';
import * as React from 'react';
import { createRoot } from 'react-dom/client';
import type { Warning } from '../../src/monitor/warning';
import type { Exchange } from '../../src/run/inquiry-view';
import type { SteeringView } from '../../src/run/steering-view';
import type { RunView, SessionView } from '../../src/run/view';
import type { Card } from '../../src/summary/card';
import { initialState } from '../../src/trace/reduce';
import { App } from '../../src/ui/app';
import type { ChatState, PanelState } from '../../src/ui/host';
import { Models } from '../../src/ui/models';
import { Store } from '../../src/ui/store';

Object.assign(globalThis, { IS_REACT_ACT_ENVIRONMENT: true });
export const act = (action: () => unknown) => React.act(async () => void (await action()));

export function card(id: string, onRead = () => undefined as unknown): Card {
  const line = (text: string) => ({ text, links: [{ type: 'cell', cellId: id } as const] });
  return {
    id,
    status: 'done',
    cellIds: [id],
    get title() {
      onRead();
      return line(`Title ${id}`);
    },
    summary: line(`<img src=x> ${id}`),
    findings: [],
    steps: [],
    files: [],
    reasoning: []
  };
}

export function run(status: RunView['status'], state: object = {}): RunView {
  const goal = { run: 'r', seq: 0, text: 'Goal', inputs: ['a.csv'], driver: 'builtin', hints: {} };
  return { dir: 'a.muse', status, state: { ...initialState(goal as any), ...state } };
}

export function warning(cellId: string, changes: Partial<Warning> = {}): Warning {
  const words = { title: 'Title', why: 'Why', message: `<b>Wrong</b> in ${cellId}` };
  const place = { cellId, line: 2, evidence: [], repairs: [] };
  return { key: cellId, rule: 'r', severity: 'medium', ...words, ...place, ...changes };
}

export const checks = (...warnings: Warning[]) => ({ warnings, unchecked: [] });

export const MODEL = { provider: 'anthropic', id: 'a-model' };

let unmount = () => {};
afterEach(() => act(unmount));

export async function show(
  initial: Partial<SessionView>,
  { providers = [] as object[], cells = [] as object[] } = {}
) {
  const view = new Store<SessionView>({
    loading: false,
    runs: [],
    cards: [],
    checks: checks(),
    reviewing: false,
    ...initial
  });
  const asked = new Store({ exchanges: [] as readonly Exchange[] });
  const inquiry = {
    get exchanges() {
      return asked.value.exchanges;
    },
    subscribe: (listener: () => void) => asked.subscribe(listener),
    ask: jest.fn(),
    choose: jest.fn(),
    chooseOwn: jest.fn(),
    approve: jest.fn(),
    cancel: jest.fn()
  };
  const steered = new Store<SteeringView>({ revisions: [], versions: [], staleCellIds: [] });
  const steering = {
    get view() {
      return steered.value;
    },
    subscribe: (listener: () => void) => steered.subscribe(listener),
    propose: jest.fn(),
    approve: jest.fn(),
    goTo: jest.fn()
  };
  const session = {
    inquiry,
    steering,
    send: jest.fn(),
    get view() {
      return view.value;
    },
    subscribe: (listener: () => void) => view.subscribe(listener),
    answer: jest.fn()
  };
  const rendermime = new RenderMimeRegistry({
    initialFactories: standardRendererFactories,
    markdownParser: { render: async text => marked(text) }
  });
  const chat = new Store<ChatState>({ text: '', anchors: [] });
  const state = new Store<PanelState>({
    visible: true,
    level: 2,
    cardLevels: new Map(),
    document: {
      id: 'n',
      session,
      rendermime,
      chat,
      notebook: {
        cells: () => cells,
        cell: (id: string) => cells.find((one: any) => one.id === id)
      }
    } as any
  });
  const host = {
    trans: nullTranslator.load(''),
    state,
    models: new Models({
      providers: async () => providers,
      setup: { policy: async () => ({ defaults: {}, requiredApprovals: [] }) },
      list: async () => [MODEL],
      preferred: async () => MODEL
    } as any),
    follow: jest.fn(),
    copyCell: jest.fn()
  };
  const node = document.body.appendChild(document.createElement('div'));
  Element.prototype.scrollIntoView = () => undefined;
  const root = createRoot(node);
  unmount = () => root.unmount();
  await act(() => root.render(<App host={host as any} />));
  const buttons = (within: string) => [...node.querySelectorAll<HTMLElement>(`${within} button`)];
  const press = (label: string) =>
    act(() =>
      buttons('')
        .find(button => button.textContent.startsWith(label))!
        .click()
    );
  const list = (...exchanges: Exchange[]) => act(() => asked.set({ exchanges }));
  return { node, view, state, chat, session, inquiry, steered, host, buttons, press, list };
}

export const fill = (input: Element, value: string) =>
  act(() => {
    // React ignores a value that is set through the element's own property.
    Reflect.set(Object.getPrototypeOf(input), 'value', value, input);
    input.dispatchEvent(new Event('change', { bubbles: true }));
  });
