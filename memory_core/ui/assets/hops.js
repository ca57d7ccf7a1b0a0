// Steps through the hops that reports/hops.py drew, and reports a click on a node. That file escapes all text.

const REPLAY_MILLISECONDS = 1600;

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function stepper(captions, show) {
  const bar = element("div", "tb-hops-bar");
  const [replay, back, next, all] = ["Replay", "Back", "Next hop", "All"].map((label) => element("button", "", label));
  const caption = element("span", "tb-hops-caption");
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

function draw(root, data) {
  root.innerHTML = data.html;
  const [drawing, frame] = [root.firstChild, element("div", "tb-hops-frame")];
  drawing.replaceWith(frame);
  frame.append(drawing);
  const show = (step) => {
    for (const item of drawing.querySelectorAll("[data-steps]")) {
      const steps = JSON.parse(item.dataset.steps);
      item.classList.toggle("tb-later", step !== null && steps[0] > step);
      item.classList.toggle("tb-lit", steps.includes(step));
    }
  };
  if (data.captions.length) root.prepend(stepper(data.captions, show));
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".tb-trace");
  const select = (event) => {
    const node = event.target.closest("[data-node]");
    if (node) setTriggerValue("clicked", node.dataset.node);
  };
  root.onclick = select;
  root.onkeydown = (event) => event.key === "Enter" && select(event);
  // Streamlit calls this on every rerun. Drawing the same hops again would lose the current one.
  if (root.drawn !== data.html) {
    root.drawn = data.html;
    draw(root, data);
  }
}
