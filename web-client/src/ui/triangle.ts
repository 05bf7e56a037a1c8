import { element, h, rebuild, setText } from "./dom.ts";

/** A control in a table, and how to bring it up to date. */
export interface Cell {
  nodes: Node[];
  refresh(): void;
}

export interface TriangleParts {
  /** The ids in index.html start with this: PREFIX-table, -filter and -more. */
  prefix: string;
  /** A world may have thousands of rows. More than this get a filter. */
  maxRows: number;
  /** The titles of the columns between a row's name and its pairs. */
  ownTitles: string[];
  own(name: string): Cell[];
  pair(a: string, b: string): Cell;
  label(name: string): Node;
}

/** The lower half of a symmetric table. */
export class Triangle {
  private readonly table: HTMLElement;
  private readonly filter: HTMLInputElement;
  private cells: Cell[] = [];
  /** Rows that are shown before all others if there are too many, the most wanted first. */
  private revealed: string[] = [];

  constructor(
    private readonly parts: TriangleParts,
    private readonly invalidate: () => void,
  ) {
    this.table = element(`${parts.prefix}-table`, HTMLTableElement);
    this.filter = element(`${parts.prefix}-filter`, HTMLInputElement);
    this.filter.oninput = invalidate;
  }

  reveal(name: string): void {
    this.revealed.unshift(name);
    this.filter.value = "";
    this.invalidate();
  }

  refresh(allNames: string[]): void {
    const { maxRows, prefix } = this.parts;
    this.filter.hidden = allNames.length <= maxRows;
    const words = this.filter.hidden
      ? []
      : (this.filter.value.toLowerCase().match(/[^\s,]+/g) ?? []);
    const matches = (name: string) => words.some((word) => name.toLowerCase().includes(word));
    const found = words.length > 0 ? allNames.filter(matches) : allNames;
    const wanted = new Set([...this.revealed.filter((name) => found.includes(name)), ...found]);
    const chosen = [...wanted].slice(0, maxRows);
    const names = found.filter((name) => chosen.includes(name));
    const note = `${names.length} of ${allNames.length} are shown.`;
    setText(element(`${prefix}-more`, HTMLElement), this.filter.hidden ? "" : note);
    rebuild(
      this.table,
      names.map((name) => [name, allNames.indexOf(name)]),
      () => this.build(names),
    );
    for (const cell of this.cells) cell.refresh();
  }

  private build(names: string[]): Node[] {
    const { ownTitles, own, pair, label } = this.parts;
    this.cells = [];
    const place = (cell: Cell, className: string) => {
      this.cells.push(cell);
      return h("td", { className }, ...cell.nodes);
    };
    const heading = (title: string) => h("th", { scope: "col", title }, h("span", {}, title));
    const rows = names.map((name, row) =>
      h(
        "tr",
        {},
        h("th", { scope: "row", title: name }, label(name)),
        ...own(name).map((cell) => place(cell, "own")),
        ...names.slice(0, row + 1).map((other) => place(pair(name, other), "pair")),
      ),
    );
    const top = h("tr", {}, h("td"), ...[...ownTitles, ...names].map(heading));
    return [h("thead", {}, top), h("tbody", {}, ...rows)];
  }
}
