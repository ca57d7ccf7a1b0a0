// Draws a graph with vis-network, which precedes this file. Text from an archive only ever reaches
// the canvas, `textContent`, or vis's tooltips, which set `innerText`.

const FADED = 0.12;
const REPLAY_MILLISECONDS = 1600;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function stepper(captions, show) {
  const bar = element("div", "tb-graph-bar");
  const [replay, back, next, all] = ["Replay", "Back", "Next hop", "All"].map((label) => element("button", "", label));
  const caption = element("span", "tb-graph-caption");
  caption.setAttribute("aria-live", "polite");
  let current = null;
  let timer;
  const go = (step) => {
    clearTimeout(timer);
    current = step;
    back.disabled = step === null || step === 0;
    next.disabled = step === captions.length - 1;
    all.disabled = step === null;
    caption.textContent = step === null ? "Step through the hops, or click a node to read it." : captions[step];
    show(step);
  };
  const play = (step) => {
    go(step < captions.length && bar.isConnected ? step : null);
    if (current !== null) timer = setTimeout(() => play(step + 1), REPLAY_MILLISECONDS);
  };
  replay.onclick = () => play(0);
  back.onclick = () => go(current - 1);
  next.onclick = () => go(current === null ? 0 : current + 1);
  all.onclick = () => go(null);
  bar.append(replay, back, next, all, caption);
  go(null);
  return bar;
}

function legend(entries) {
  const row = element("div", "tb-graph-legend");
  for (const [label, colour] of entries) {
    const dot = element("i", "");
    dot.style.background = colour;
    const entry = element("span", "", label);
    entry.prepend(dot);
    row.append(entry);
  }
  return row;
}

function draw(root, data) {
  const canvas = element("div", "tb-graph-canvas");
  canvas.style.height = `${data.height}px`;
  root.replaceChildren(canvas, legend(data.legend));
  const nodes = new vis.DataSet(data.nodes);
  const edges = new vis.DataSet(data.edges.map((edge, id) => ({ ...edge, id })));
  const network = new vis.Network(canvas, { nodes, edges }, data.options);
  const fit = () => network.fit({ maxZoomLevel: 1.1 });
  network.on("resize", fit);
  network.once("stabilizationIterationsDone", () => {
    network.setOptions({ physics: false });
    fit();
  });
  network.on("click", (event) => event.nodes.length && root.select(event.nodes[0]));
  network.on("hoverNode", () => (canvas.style.cursor = "pointer"));
  network.on("blurNode", () => (canvas.style.cursor = ""));

  const show = (step) => {
    const reached = (item) => step === null || item.step <= step;
    nodes.update(
      data.nodes.map((node) => {
        const opacity = reached(node) ? 1 : FADED;
        return { id: node.id, opacity, font: { ...node.font, color: `rgba(255, 255, 255, ${opacity})` } };
      }),
    );
    edges.update(
      data.edges.map((edge, id) => {
        const lit = edge.steps.includes(step);
        const opacity = lit ? 1 : reached(edge) ? 0.55 : FADED / 2;
        return { id, width: lit ? 2.5 : 1, color: { color: lit ? "#14a394" : "#8a949b", opacity } };
      }),
    );
  };
  if (data.captions.length) root.prepend(stepper(data.captions, show));
  else show(null);
  fit();
  return network;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".tb-graph");
  root.select = (id) => setTriggerValue("clicked", id);
  // Streamlit calls this on every rerun. Drawing the same graph again would lose the zoom and the current hop.
  const drawing = JSON.stringify(data);
  if (root.drawing !== drawing) {
    root.drawing = drawing;
    root.network?.destroy();
    root.network = draw(root, data);
  }
}
