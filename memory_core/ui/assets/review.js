// One box that keeps the focus, so that a whole queue is worked through from the keyboard.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector("div");
  if (root.dataset.round === data.round) return;
  root.dataset.round = data.round;
  const box = element("input", { value: data.typed, ariaLabel: data.column, maxLength: data.longest, autocomplete: "off" });

  // Until the next one is shown, a further key would settle something that the user has not seen.
  function send(action) {
    if (box.readOnly) return;
    box.readOnly = true;
    setTriggerValue("acted", { action, written: box.value, round: data.round });
  }

  const button = (label, action, disabled = false) => element("button", { disabled, onclick: () => send(action) }, label);
  const settle = Object.assign(button("", "settle"), { className: "tb-save" });
  box.oninput = () => {
    const written = box.value.trim();
    settle.textContent = `${!written ? data.empty : written === data.value ? "Accept" : "Correct"} (Enter)`;
  };
  box.oninput();
  root.onkeydown = (event) => {
    if (event.key === "PageDown" || event.key === "PageUp") {
      const source = document.querySelector('[class*="st-key-review-source"]');
      source?.scrollBy(0, source.clientHeight * (event.key === "PageDown" ? 0.8 : -0.8));
      return event.preventDefault();
    }
    const action = { Enter: event.target === box && "settle", ArrowDown: "skip", ArrowUp: data.mayGoBack && "back" }[event.key];
    // Enter also ends the composing of a Chinese or Japanese word.
    if (!action || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat || action !== "settle") send(action);
  };
  const buttons = [settle, button("Skip (↓)", "skip"), button("Back (↑)", "back", !data.mayGoBack)];
  root.className = "tb-review";
  root.replaceChildren(box, ...buttons, ...(data.mayUndo ? [button("Undo", "undo")] : []));
  box.focus({ preventScroll: true });
  box.select();
}
