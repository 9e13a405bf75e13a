// The types that several modules share.

export type Point = [x: number, y: number];
export type Box = { left: number; top: number; right: number; bottom: number };

/** The JSON of `src/html/explorer/mod.rs`; `encoding.rs` there defines the packed arrays. */
export interface EmbeddedData {
  /** The name of the result in a combined page. */
  resultName: string | null;
  axisNames: string[];
  axisTitles: string[];
  /** The stress, and each limit on its interpretation. */
  notes: string[];
  sampleIds: string[];
  /** Packed floats for each axis. */
  scores: string[];
  goodness: string | null;
  columns: { name: string; isNumeric: boolean; levels: string[]; days: number[] | null; codes: string }[];
  group: string | null;
  species: Species[];
  /** The number of species scores in the result, of which `species` are the top-ranked. */
  speciesCount: number;
  hasLoadings: boolean;
  table:
    (TableHeader & { incompleteTaxa: number[]; cellCounts: string; cells: string; totals: string }) | null;
  animation: { samples: string; frames: { iteration: number; stress: number; scores: string[] }[] };
  /** The flag of each parameter of `ordinate plot`; null unless the CLI wrote the page. */
  flags: Record<string, string> | null;
  style: { groups: string[]; ramp: string[]; missing: string; shapes: Point[][] };
}

export interface Species {
  name: string;
  label: string;
  point: number[];
}

export interface TableHeader {
  /** False for measurements, which have no share of a sample's total. */
  isAbundance: boolean;
  names: string[];
  labels: string[];
  /** Every sample has the cells of this many of its most abundant taxa. */
  mainTaxonCount: number;
}

/** The untransformed table, or part of it, in compressed sparse rows. */
export interface Table extends TableHeader {
  /** The taxa all of whose cells are embedded. */
  completeTaxa: number[];
  offsets: Int32Array;
  taxa: Int32Array;
  values: Float64Array;
  totals: Float32Array;
}

export interface Column {
  name: string;
  isNumeric: boolean;
  /** In display order. */
  levels: string[];
  /** For dates, each level's days since 1970-01-01. */
  days: number[] | null;
  /** Each sample's index into `levels`, or -1 if missing. */
  codes: Int32Array;
}

export interface AnimationFrame {
  iteration: number;
  stress: number;
  /** For each axis, the scores of `animatedSamples`. */
  scores: Float32Array[];
}

export interface Dataset extends Omit<
  EmbeddedData,
  "scores" | "goodness" | "columns" | "table" | "animation"
> {
  sampleCount: number;
  scores: Float32Array[];
  goodness: Float32Array | null;
  columns: Column[];
  table: Table | null;
  animatedSamples: Int32Array;
  frames: AnimationFrame[];
}

export type ColourSource = { kind: "none" | "goodness" | "column" | "taxon"; index: number };
export type ColourScale = "linear" | "logarithmic" | "groups";
export type Tool = "pan" | "rotate" | "lasso";
export type Layer = "hulls" | "ellipses" | "labels";

/** The legend, the search and the lasso each select samples; the one used last applies. */
export type Selection =
  | { kind: "none" }
  | { kind: "groups"; groups: number[] }
  | { kind: "search"; query: string; matchIndex: number }
  | { kind: "lasso"; samples: Int32Array };

/** `centre` is a point of the projection plane, or null for the centre of the full view. */
export type Camera = { zoom: number; centre: Point | null };

/** Everything that the reader can change. Controls and drawings are derived from it. */
export interface State {
  /** The size of the canvas in CSS pixels. */
  size: Point;
  pixelRatio: number;
  axes: Point;
  /** The horizontal, vertical and depth directions after a free rotation, else null. */
  rotation: number[][] | null;
  camera: Camera;
  tool: Tool;
  colourSource: ColourSource;
  colourScale: ColourScale;
  layers: Record<Layer, boolean>;
  /** The number of top-ranked species scores to show. */
  speciesLimit: number;
  selection: Selection;
  /** The pixels of a lasso in progress. */
  lassoPath: Point[];
  hoveredSample: number | null;
  /** The sample that was clicked or found, whose details are listed. */
  focusedSample: number | null;
  /** A fractional index into the frames; null for the final configuration. */
  animationPosition: number | null;
  isPlaying: boolean;
  resultDirectory: string;
}

export type Transition<Arguments extends unknown[]> = (
  dataset: Dataset,
  state: State,
  ...parameters: Arguments
) => State;

export interface Store {
  dataset: Dataset;
  getState(): State;
  dispatch<Arguments extends unknown[]>(transition: Transition<Arguments>, ...parameters: Arguments): void;
}

/** Updates one part of the page from the state. */
export type Renderer = (state: State) => void;

export type PointSymbol = { colour: string; shape: number };
export type Group = PointSymbol & { label: string; samples: number[]; isMissing: boolean };
export type Tick = { value: number; label: string };

export interface Colouring {
  title: string | null;
  symbols: PointSymbol[];
  /** Each sample's index into `symbols`. */
  symbolIndices: Int32Array;
  /** The index of a symbol that is drawn below the others, or -1. */
  backgroundSymbol: number;
  /** For a categorical scale, the group of each symbol. */
  groups: Group[];
  /** For a continuous scale. Tick values are fractions of the bar. */
  colourBar: { ticks: Tick[]; hasMissing: boolean } | null;
}

/** The samples in the plane of the screen; `x` is NaN for those that an animation frame omits. */
export type Projection = { x: Float32Array; y: Float32Array };

/** A point of the plane is at the pixel `origin + scale * point`. */
export type Viewport = { frame: Box; scale: Point; origin: Point };

export type Match = { kind: "sample" | "value" | "taxon"; label: string; index: number; level: number };

export type Paint = { fill?: string; stroke?: string; lineWidth?: number; opacity?: number };
export type PathMark = Paint & { kind: "path"; path: string };
export type TextMark = {
  kind: "text";
  text: string;
  position: Point;
  font: string;
  fill: string;
  anchor: "start" | "middle" | "end";
  hasHalo?: boolean;
  isVertical?: boolean;
};
export type Mark = PathMark | TextMark;
export type MeasureText = (text: string, font: string) => number;

export type PointBatch = PointSymbol & { role: "normal" | "dimmed" | "selected"; samples: number[] };
export type PointStyle = { radius: number; opacity: number; hasOutline: boolean };

/** A drawing in CSS pixels, which the canvas and the SVG renderer draw alike. */
export interface Scene {
  size: Point;
  viewport: Viewport;
  projection: Projection;
  batches: PointBatch[];
  pointStyles: Record<PointBatch["role"], PointStyle>;
  shapes: Point[][];
  /** Drawn over the samples and clipped to the frame. */
  clippedMarks: Mark[];
  marks: Mark[];
  /** What the drawing leaves out. */
  omissions: string[];
}
