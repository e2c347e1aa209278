// Resolves the words of a call against this machine's file system. The service
// decides which of them are paths, and how the call uses them.

import { existsSync, lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, normalize, parse, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {{ word: string, path: string }} Word */

const maxResolutions = 200_000;
const maxPathLength = 4096;
const maxHops = 40;
const separators = sep === "/" ? "/" : /[\\/]/;

/**
 * Maps each word that reaches a file by a link to that file's own path.
 * Returns undefined if that takes more than maxResolutions look-ups of a word in a directory.
 * @param {unknown} args
 * @param {string} workspace
 * @param {string[]} protectedFiles files to be recognised under any other name
 * @returns {Record<string, string> | undefined}
 */
export function resolveLinks(args, workspace, protectedFiles) {
  const fileSystem = new FileSystemCache();
  const words = new WordIndex(extractWords(args));
  const home = fileSystem.resolveSymlinks(workspace, workspace);
  const workspaceWords = [...words.absoluteWords, ...words.findCandidates(workspace)];
  if (workspaceWords.length > maxResolutions) return undefined;
  // A command may change to any directory that it names.
  const directories = workspaceWords
    .map(({ path }) => resolve(workspace, path))
    .filter((path) => fileSystem.getStats(fileSystem.resolveSymlinks(home, path))?.isDirectory());
  /** @type {Map<string, string>} */
  const links = new Map();
  let resolutionCount = 0;
  for (const directory of new Set([workspace, ...directories])) {
    for (const { word, path } of directory === workspace ? workspaceWords : words.findCandidates(directory)) {
      if (++resolutionCount > maxResolutions) return undefined;
      const lexicalPath = resolve(directory, path);
      // File tools drop ".." before they follow links, and a shell does so after.
      for (const real of new Set([
        fileSystem.resolveSymlinks(home, lexicalPath),
        fileSystem.resolveSymlinks(fileSystem.resolveSymlinks(home, directory), path),
      ])) {
        const known = fileSystem.findProtectedAlias(real, protectedFiles);
        const target =
          known ?? (real.startsWith(home + sep) || real === home ? workspace + real.slice(home.length) : real);
        // Under a linked directory every word would be a link, which the directory's own entry covers.
        if (target === lexicalPath || (directory !== workspace && !fileSystem.getStats(real))) continue;
        for (const key of [word, lexicalPath, lexicalPath.replace(homedir() + sep, `~${sep}`)])
          if (known ?? !links.has(key)) links.set(key, target);
      }
    }
  }
  return Object.fromEntries(links);
}

/**
 * Returns each string in args, and then each word of those strings.
 * @param {unknown} args
 */
function extractWords(args) {
  /** @type {string[]} */
  const strings = [];
  JSON.stringify(args, (_, /** @type {unknown} */ value) => (typeof value === "string" && strings.push(value), value));
  const words = new Set(strings.filter((text) => text.length <= maxPathLength && !text.includes("\n")));
  for (const pattern of [/(?<=")[^"\n]+(?=")|(?<=')[^'\n]+(?=')/g, /[^\s"'`;|&<>()=,]+/g]) {
    for (const text of strings) {
      for (const [word] of text.matchAll(pattern)) if (word.length <= maxPathLength) words.add(word);
    }
  }
  return words;
}

/** Indexes words by their first path component, since most of them name nothing in a given directory. */
class WordIndex {
  /** @type {Word[]} */
  absoluteWords = [];
  /** @type {Map<string, Word[]>} */
  #relativeWords = new Map();

  /** @param {Iterable<string>} words */
  constructor(words) {
    for (const word of words) {
      const entry = { word, path: expandPath(word) };
      if (isAbsolute(entry.path)) {
        this.absoluteWords.push(entry);
        continue;
      }
      // Dropping ".." can change the first component.
      for (const path of entry.path.includes("..") ? [entry.path, normalize(entry.path)] : [entry.path]) {
        const firstComponent = path.split(separators).find((name) => name !== "" && name !== ".") ?? ".";
        this.#relativeWords.getOrInsert(foldName(firstComponent), []).push(entry);
      }
    }
  }

  /**
   * Returns the relative words that may name something from directory.
   * @param {string} directory
   */
  findCandidates(directory) {
    const names = listFoldedNames(directory) ?? this.#relativeWords.keys();
    return [...new Set([".", "..", ...names])].flatMap((name) => this.#relativeWords.get(name) ?? []);
  }
}

/**
 * Expands the path prefixes that OpenClaw's file tools and a shell accept.
 * @param {string} word
 */
function expandPath(word) {
  const path = word.replace(/^@/, "").replace(/^(~|\$HOME|\$\{HOME\})(?=$|[\\/])/, homedir);
  try {
    return /^file:/i.test(path) ? fileURLToPath(path) : path;
  } catch {
    return path;
  }
}

/** Caches file system look-ups for the duration of one call. */
class FileSystemCache {
  /** @type {Map<string, import("node:fs").BigIntStats | undefined>} */
  #entries = new Map();
  /** @type {Map<string, string> | undefined} */
  #protectedFiles;

  /** @param {string} path */
  getStats(path) {
    if (!this.#entries.has(path)) this.#entries.set(path, tryStat(lstatSync, path));
    return this.#entries.get(path);
  }

  /**
   * Resolves a path as the kernel would, but also to a file that does not exist yet.
   * @param {string} directory a real path
   * @param {string} path
   * @returns {string}
   */
  resolveSymlinks(directory, path, budget = { hops: maxHops }) {
    const { root } = parse(path);
    let current = isAbsolute(path) ? resolve(root) : directory;
    for (const name of path.slice(root.length).split(separators)) {
      current = join(current, name);
      if (this.getStats(current)?.isSymbolicLink() && budget.hops-- > 0)
        current = this.resolveSymlinks(dirname(current), readlinkSync(current), budget);
    }
    return current;
  }

  /**
   * The guarded file that a path is an alias of: a hard link, or a link's target.
   * @param {string} path
   * @param {string[]} protectedFiles
   */
  findProtectedAlias(path, protectedFiles) {
    const entry = this.getStats(path);
    if (!entry?.isFile()) return undefined;
    this.#protectedFiles ??= new Map(
      protectedFiles.toReversed().map((file) => [getFileId(tryStat(statSync, file)), file]),
    );
    return this.#protectedFiles.get(getFileId(entry));
  }
}

/**
 * Maps the names that a case-insensitive file system treats as equal to one string.
 * @param {string} name
 */
function foldName(name) {
  return name.normalize().toLowerCase();
}

/**
 * Returns undefined for a directory that exists but cannot be listed.
 * @param {string} directory
 */
function listFoldedNames(directory) {
  try {
    return readdirSync(directory).map(foldName);
  } catch {
    return existsSync(directory) ? undefined : [];
  }
}

/** @param {import("node:fs").BigIntStats | undefined} entry */
function getFileId(entry) {
  return [entry?.dev, entry?.ino].join();
}

/**
 * @param {typeof statSync} stat
 * @param {string} path
 */
function tryStat(stat, path) {
  try {
    return stat(path, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined; // most words are not paths
  }
}
