// Puts each card in a column after all that it reads, and near its neighbours.
export const WIDTH = 220, HEAD = 49, ROW = 22;
const ACROSS = WIDTH + 84, GAP = 16;

/** Gives each of `cards` its x and y. A card has `parents` and `children`, which are cards, and a `height`. */
export function layOut(cards) {
  const rank = new Map();
  const depth = (card) => {
    if (!rank.has(card)) {
      rank.set(card, 0); // ends a cycle
      rank.set(card, Math.max(-1, ...card.parents.map(depth)) + 1);
    }
    return rank.get(card);
  };
  cards.forEach(depth);
  // What is read only late stands just before its first reader, so that its lines stay short.
  for (const card of [...cards].sort((one, other) => depth(other) - depth(one))) {
    if (card.children.length) rank.set(card, Math.max(depth(card), Math.min(...card.children.map(depth)) - 1));
  }
  const columns = [];
  for (const card of cards) (columns[depth(card)] ??= []).push(card);
  const filled = columns.filter(Boolean);
  filled.forEach((column, number) => {
    for (const card of column) Object.assign(card, { x: number * ACROSS, y: 0 });
    stack(column, () => 0);
  });
  for (const order of [filled, [...filled].reverse(), filled]) {
    for (const column of order) stack(column, wantedMiddle);
  }
}

function wantedMiddle(card) {
  const near = [...card.parents, ...card.children];
  return near.length ? near.reduce((sum, other) => sum + other.y + other.height / 2, 0) / near.length : 0;
}

function stack(column, wanted) {
  const middles = new Map(column.map((card) => [card, wanted(card)]));
  column.sort((one, other) => middles.get(one) - middles.get(other));
  let free = -Infinity, excess = 0;
  for (const card of column) {
    card.y = Math.max(free, middles.get(card) - card.height / 2);
    excess += card.y + card.height / 2 - middles.get(card);
    free = card.y + card.height + GAP;
  }
  for (const card of column) card.y = Math.round(card.y - excess / column.length);
}
