// The operator's actions. Each says what it will drop, and then what it did.

import * as api from "./api.js";
import { confirmChange } from "./confirmation.js";
import { createElement, formatCount, formatTime, renderName, renderNote, renderWarning } from "./elements.js";

const renderReleaseEffects = () =>
  renderNote(
    "A release lifts any restriction, drops the traced destinations, so that calls to them are allowed again, and erases the timeline. " +
      "It cannot be undone. The hostile text may still be in the agent's context.",
  );

/** @param {string} session */
export function confirmRelease(session) {
  void confirmChange("Release this session?", "Release", () => ({
    description: [renderName(session), renderReleaseEffects()],
    async apply() {
      const { action } = await api.releaseSession(session);
      return ["Released ", renderName(session), action === "clear" ? "." : ". It had no restriction and no traced destination."];
    },
  }));
}

/** @param {{ restricted: number, unrestricted: number }} counts */
const formatSessionCounts = ({ restricted, unrestricted }) =>
  formatCount(restricted, "restricted session") + (unrestricted > 0 ? ` and ${formatCount(unrestricted, "unrestricted session")} with findings` : "");

/** @param {api.Filter} filter */
export function confirmBulkRelease(filter) {
  void confirmChange("Release these sessions?", "Release", async () => {
    const preview = await api.releaseMatching(filter, true);
    const conditions = Object.entries(filter).flatMap(([name, value]) => (value ? [renderNote(`${name}: `, renderName(value))] : []));
    const description = [createElement("strong", "", formatSessionCounts(preview)), ...conditions, renderReleaseEffects()];
    if (preview.skipped > 0) description.push(renderNote(`Skipped, because of findings outside the filter: ${formatCount(preview.skipped, "session")}.`));
    if (preview.trimmed_until) {
      description.push(renderWarning(`An unrestricted session with no finding after ${formatTime(preview.trimmed_until)} keeps its traced destinations.`));
    }
    const total = { restricted: 0, unrestricted: 0 };
    const apply = async () => {
      let result;
      do {
        // until excludes the sessions that were restricted after the preview.
        result = await api.releaseMatching({ ...filter, until: preview.until }, false);
        total.restricted += result.restricted;
        total.unrestricted += result.unrestricted;
      } while (result.remaining > 0);
      return [`Released ${formatSessionCounts(total)}.`];
    };
    return { description, apply: preview.restricted + preview.unrestricted > 0 ? apply : undefined };
  });
}

/**
 * @param {string} digest
 * @param {string[]} paths the readable files that differ from their pins
 */
export function confirmPins(digest, paths) {
  void confirmChange("Accept these changes?", "Accept", () => ({
    description: [
      createElement("div", "scroll", ...paths.map((path) => createElement("div", "", renderName(path)))),
      renderNote("Their current content replaces the pinned baseline. An unreadable file keeps its baseline."),
    ],
    async apply() {
      await api.acceptPins(digest);
      return [`Accepted ${formatCount(paths.length, "change")}.`];
    },
  }));
}
