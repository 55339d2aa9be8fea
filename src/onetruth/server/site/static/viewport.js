// Panning and zooming, by pointer, wheel and keyboard.
const LEAST = 0.2, MOST = 1.6, MARGIN = 48;
const STEPS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;

  constructor(canvas, plane, fitAll) {
    Object.assign(this, { canvas, plane });
    canvas.addEventListener("pointerdown", (event) => this.#drag(event));
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("focusin", (event) => event.target.matches(".plane :focus-visible") && this.#reveal(event.target));
    canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in STEPS) this.pan(...STEPS[event.key]);
      else if ("+=-".includes(event.key)) this.zoom(event.key === "-" ? 0.8 : 1.25);
      else if (event.key === "0") fitAll();
      else return;
      event.preventDefault();
    });
  }

  pan(across, down) {
    this.x += across;
    this.y += down;
    this.plane.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
  }

  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const by = Math.min(MOST, Math.max(LEAST, this.scale * factor)) / this.scale;
    this.scale *= by;
    this.pan((x - this.x) * (1 - by), (y - this.y) * (1 - by));
  }

  /** Shows `box`, but no smaller than `least`. If that is not all of it, `focus` is kept in sight. */
  fit(box, focus, least = LEAST) {
    const room = [this.canvas.clientWidth, this.canvas.clientHeight];
    const whole = Math.min(...room.map((length, n) => (length - 2 * MARGIN) / (box[n + 2] - box[n])));
    this.scale = Math.max(least, Math.min(1, whole));
    [this.x, this.y] = room.map((length, n) => {
      const [start, end] = [MARGIN - box[n] * this.scale, length - MARGIN - box[n + 2] * this.scale];
      return end >= start ? (start + end) / 2 : Math.min(start, Math.max(end, length / 2 - focus[n] * this.scale));
    });
    this.pan(0, 0);
  }

  #drag(down) {
    if (down.button || down.target.closest("button, a")) return;
    let last = down;
    const ended = new AbortController();
    const move = (event) => {
      this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    };
    this.canvas.setPointerCapture(down.pointerId);
    this.canvas.addEventListener("pointermove", move, { signal: ended.signal });
    this.canvas.addEventListener("lostpointercapture", () => ended.abort(), { once: true });
  }

  // The plain wheel is left to scroll the page.
  #wheel(event) {
    const box = this.canvas.getBoundingClientRect();
    if (event.ctrlKey || event.metaKey) {
      this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150), event.clientX - box.left, event.clientY - box.top);
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(-event.deltaX, 0);
    else return;
    event.preventDefault();
  }

  #reveal(element) {
    const [own, room] = [element, this.canvas].map((each) => each.getBoundingClientRect());
    const shift = (start, end) => Math.max(0, room[start] + 16 - own[start]) + Math.min(0, room[end] - 16 - own[end]);
    this.pan(shift("left", "right"), shift("top", "bottom"));
  }
}
