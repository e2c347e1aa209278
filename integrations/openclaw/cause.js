// Completes the service's denials and notices with the file or destination at fault.
// The service's responses hold no scanned text, so that comes from the call's arguments.

/** @import { PluginDecision } from "./service.js" */

const maxCauseLength = 200;

/**
 * Returns decision with the placeholder in its denial replaced.
 * @param {PluginDecision} decision
 * @param {unknown} args the call's arguments
 * @returns {PluginDecision}
 */
export function insertCause(decision, args) {
  const { denial, part = -1, start = 0, end = 0 } = decision;
  if (!denial) return decision;
  const cause = Buffer.from(listStrings(args)[part] ?? "").toString("utf8", start, end);
  const clause = cause && `, because of ${quoteCause(cause)}`;
  return { ...decision, denial: denial.replace(", because of {cause}", () => clause) };
}

/**
 * Returns the file or URL that a call reads as a code span, or "" if it names none. The agent has
 * fetched the URL, so a link preview reveals nothing. Credentials and the query are removed, since others may read the chat.
 * @param {unknown} args the call's arguments
 */
export function findSource(args) {
  const { path, file_path, url, targetUrl } = /** @type {Record<string, unknown>} */ (args ?? {});
  const source = [path, file_path, url, targetUrl].find((value) => typeof value === "string");
  return source ? formatCodeSpan(source.replace(/^([a-z]+:\/\/)(?:[^/?#]*@)?([^?#]*).*/is, "$1$2")) : "";
}

/**
 * Returns the service's notice of a block, with the source of the result after its tool.
 * @param {string} notice
 * @param {string} source from findSource
 */
export function insertSource(notice, source) {
  return source ? notice.replace(/ It was in a result of \S+(?=\. )/, (sentence) => `${sentence} for ${source}`) : notice;
}

/**
 * Returns the strings of a JSON value in the order written, keys included.
 * @param {unknown} value
 * @returns {string[]}
 */
function listStrings(value) {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(listStrings);
  /** @type {[string, unknown][]} */
  const members = Object.entries(value ?? {});
  return members.flatMap(([key, member]) => (member === undefined ? [] : [key, ...listStrings(member)]));
}

/**
 * Formats text that the model wrote as a code span. A URL is reduced to its host, since a chat's link preview would fetch it.
 * @param {string} cause
 */
function quoteCause(cause) {
  const host = /[a-z]:\/\/(?:[^\s/?#]*@)?([^\s/?#]+)/i.exec(cause)?.[1];
  return formatCodeSpan(host ?? cause);
}

/** @param {string} text */
function formatCodeSpan(text) {
  return `\`${text.slice(0, maxCauseLength).replace(/[`\p{C}\p{Zl}\p{Zp}]/gu, "?")}\``;
}
