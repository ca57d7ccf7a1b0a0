// Ten rows to mark yes or no. The marks stay in the browser until they are saved, so no key waits for the server.
// Text from an archive is only ever appended as text.

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function turnOf({ who, text, tells }) {
  return element("div", tells ? "tb-text tb-tells" : "tb-text", element("span", "tb-muted", who), " ", text);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector("div");
  if (root.dataset.round === data.round) return;
  root.dataset.round = data.round;
  const marks = new Map();
  const save = element("button", "tb-save", "Save marks (Enter)");
  let current = 0;

  const rows = data.rows.map((row, place) => {
    const buttons = ["yes", "no"].map((said) => {
      const button = element("button", `tb-${said}`, said === "yes" ? "Yes" : "No");
      Object.assign(button, { tabIndex: -1, onclick: () => mark(place, said) });
      return button;
    });
    const made = element("div", "tb-to-mark", element("div", "tb-turns", ...row.turns.map(turnOf)), ...buttons);
    return Object.assign(made, { tabIndex: 0, role: "group", onfocus: () => (current = place) });
  });

  function goTo(place) {
    current = Math.max(0, Math.min(place, rows.length));
    (rows[current] ?? save).focus();
  }

  function mark(place, said) {
    marks.set(data.rows[place].id, said);
    for (const button of rows[place].querySelectorAll("button")) button.ariaPressed = button.className === `tb-${said}`;
    save.disabled = false;
    goTo(place + 1);
  }

  save.disabled = true;
  save.onclick = () => {
    const those = (said) => [...marks.keys()].filter((id) => marks.get(id) === said);
    setTriggerValue("marked", { yes: those("yes"), no: those("no") });
  };
  root.onkeydown = (event) => {
    const act = {
      y: () => rows[current] && mark(current, "yes"),
      n: () => rows[current] && mark(current, "no"),
      arrowdown: () => goTo(current + 1),
      arrowup: () => goTo(current - 1),
      enter: () => save.click(),
    }[event.key.toLowerCase()];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  };
  root.replaceChildren(element("div", "tb-text tb-muted", "Y for yes, N for no, ↑ and ↓ to move."), ...rows, save);
  for (const row of rows) {
    const turns = row.firstChild;
    turns.scrollTop = (turns.querySelector(".tb-tells")?.offsetTop ?? 0) - 24;
  }
  goTo(0);
}
