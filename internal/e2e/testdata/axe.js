// Runs axe-core's default rules that can find a serious problem, or only those named.
async (named) => {
  const serious = ({ impact }) => impact === "serious" || impact === "critical";
  const byDefault = ({ enabled, tags }) => enabled && !tags.includes("experimental") && !tags.includes("deprecated");
  const rules = named ?? axe._audit.rules.filter((rule) => byDefault(rule) && (!rule.impact || serious(rule))).map(({ id }) => id);
  // Most of axe's time goes on the styles of elements that are not drawn. The feed may write to #site-list at any moment.
  const setAside = [...document.querySelectorAll("dialog:not([open], :has(#site-list))")].map((dialog) => [dialog, new Comment()]);
  for (const [dialog, place] of setAside) dialog.replaceWith(place);
  const { violations } = await axe.run(document.querySelector("dialog[open]") ? "dialog[open]" : document, {
    runOnly: rules,
    resultTypes: ["violations"],
    preload: false,
  });
  for (const [dialog, place] of setAside) place.replaceWith(dialog);
  return violations.filter(serious).map(({ id, nodes }) => `${id} at ${nodes[0].target}: ${nodes[0].failureSummary}`);
};
