import type { proto } from "rotorwire";

/** For inputs that name no keys, in this order. */
const SPARE_PAIRS = [
  ["ArrowRight", "ArrowLeft"],
  ["ArrowUp", "ArrowDown"],
  ["KeyD", "KeyA"],
  ["KeyW", "KeyS"],
  ["KeyL", "KeyJ"],
  ["KeyI", "KeyK"],
];
const SPARE_SINGLES = ["Space", "KeyX", "KeyC", "KeyV", "KeyB"];
const SYMBOLS: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

/** One end of an input's range, which a key or a button holds. */
export interface Control {
  input: number;
  name: string;
  value: number;
  /** A KeyboardEvent.code, if it has a key. */
  key?: string;
}

export function controlsOf({ inputs }: proto.Seat): Control[] {
  const taken = new Set(inputs.flatMap(({ keys }) => keys));
  const pairs = SPARE_PAIRS.filter((pair) => !pair.some((key) => taken.has(key)));
  const singles = SPARE_SINGLES.filter((key) => !taken.has(key));
  return inputs.flatMap(({ name, keys, min = -1, max = 1 }, input) => {
    const spare = () => (min < 0 ? (pairs.shift() ?? []) : singles.splice(0, 1));
    const [up, down] = keys.length > 0 ? keys : spare();
    const ends = [
      { value: min, key: down },
      { value: max, key: up },
    ];
    return ends
      .filter(({ value }) => value !== 0)
      .map((end) => ({ ...end, input, name: name || `input ${input + 1}` }));
  });
}

export function captionOf({ key, value }: Control): string {
  if (!key) return value > 0 ? "+" : "−";
  return SYMBOLS[key] ?? key.replace(/^(Key|Digit)/, "");
}
