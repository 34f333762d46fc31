// What differs between two texts: first by lines, then by words within the lines that changed.

// Texts that are further apart than this are shown as replaced whole.
const MOST_EDITS = 1000;
const CONTEXT_LINES = 2;
const WORDS = new Intl.Segmenter([], { granularity: "word" });

/**
 * Myers' search. Each round keeps, for each diagonal `i - j`, the furthest path that has one more
 * edit than the round before. A path is linked backwards, and ends in a run that is alike from `start`.
 */
function shortestPath(old, fresh) {
  const slide = (i, j, before) => {
    const start = [i, j];
    while (i < old.length && old[i] === fresh[j]) [i, j] = [i + 1, j + 1];
    return { start, i, j, before };
  };
  let paths = [slide(0, 0, null)];
  for (let edits = 0; edits <= MOST_EDITS; edits++) {
    const whole = paths.find(({ i, j }) => i >= old.length && j >= fresh.length);
    if (whole) return whole;
    paths = [...paths, undefined].map((right, index) => {
      const left = paths[index - 1];
      return left && (!right || left.i >= right.i) ? slide(left.i + 1, left.j, left) : slide(right.i, right.j + 1, right);
    });
  }
  return null;
}

/** Stretches `{ same, old, fresh }` of two lists, alike and unlike in turn. */
function stretches(old, fresh) {
  const step = (same, [i, j], [endI, endJ]) => ({ same, old: old.slice(i, endI), fresh: fresh.slice(j, endJ) });
  const steps = [];
  for (let path = shortestPath(old, fresh); path; path = path.before) {
    steps.push(step(true, path.start, [path.i, path.j]), step(false, [path.before?.i ?? 0, path.before?.j ?? 0], path.start));
  }
  if (!steps.length) return [{ same: false, old, fresh }];
  return steps.reverse().filter((each) => each.old.length || each.fresh.length).reduce(joinOn, []);
}

function joinOn(joined, step) {
  const last = joined.at(-1);
  if (last?.same !== step.same) joined.push(step);
  else for (const side of ["old", "fresh"]) step[side].forEach((token) => last[side].push(token));
  return joined;
}

function wordsOf(lines) {
  const words = (line) => Array.from(WORDS.segment(line), ({ segment }) => segment);
  return lines.flatMap((line, index) => (index ? ["\n", ...words(line)] : words(line)));
}

/** A lone space between two changes would cut one phrase into confetti. */
function phrases(old, fresh) {
  const all = stretches(wordsOf(old), wordsOf(fresh));
  const isGap = (step, index) => index > 0 && index < all.length - 1 && step.old.join("") === " ";
  return all.map((step, index) => ({ ...step, same: step.same && !isGap(step, index) })).reduce(joinOn, [])
    .map(({ same, old, fresh }) => ({ same, old: old.join(""), fresh: fresh.join("") }));
}

function* contextRows(lines, isFirst, isLast) {
  const row = (part) => ({ parts: [{ same: true, old: part.join("\n"), fresh: part.join("\n") }] });
  const [before, after] = [isFirst ? 0 : CONTEXT_LINES, isLast ? 0 : CONTEXT_LINES];
  const skipped = lines.length - before - after;
  if (skipped < 2) return yield row(lines);
  if (before) yield row(lines.slice(0, before));
  yield { skipped };
  if (after) yield row(lines.slice(-after));
}

/** Each row is `{ skipped }`, a count of unchanged lines, or `{ parts }`, each `{ same, old, fresh }`. */
export function diffRows(oldText, freshText) {
  const all = stretches(oldText.split("\n"), freshText.split("\n"));
  return all.flatMap((step, index) => (step.same
    ? [...contextRows(step.old, index === 0, index === all.length - 1)]
    : [{ parts: phrases(step.old, step.fresh) }]));
}
