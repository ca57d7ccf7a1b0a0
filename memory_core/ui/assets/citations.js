// Reports a click on one of an answer's citation numbers. st.html draws them, and cannot run a script.

export default function ({ data, parentElement, setTriggerValue }) {
  const report = (event) => {
    const citation = event.target.closest?.(`.tb-cite[data-answer="${data.answer}"]`);
    if (citation) setTriggerValue("clicked", citation.textContent);
  };
  // Streamlit may call this again without cleaning up, and two listeners would report one click twice.
  const marker = parentElement.querySelector("span");
  document.removeEventListener("click", marker.report);
  document.addEventListener("click", (marker.report = report));
  marker.className = "tb-citations-live";
  return () => document.removeEventListener("click", report);
}
