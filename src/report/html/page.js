// Shows the first rows of each table that hold every word in its search box.
for (const finder of document.querySelectorAll(".finder")) {
  const [input, count, more] = finder.children;
  const rows = [...finder.parentElement.querySelector("tbody").rows];
  const first = Number(finder.parentElement.dataset.first);
  let texts = null;
  let limit = first;
  const show = () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) {
      texts ??= rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
    }
    let matches = 0;
    rows.forEach((row, index) => {
      const hidden = !words.every((word) => texts[index].includes(word)) || ++matches > limit;
      if (row.hidden !== hidden) row.hidden = hidden;
    });
    count.value = `${Math.min(matches, limit)} of ${matches} shown`;
    more.hidden = matches <= limit;
  };
  input.addEventListener("input", () => { limit = first; show(); });
  more.addEventListener("click", () => { limit *= 4; show(); });
  show();
}
