// Answers that the server has not acknowledged. They live in browser storage, so they outlast a
// closed tab or a new sign-in. Each names its assignment, and the server stores it only once.

export class Outbox {
  #prefix;
  #orphanedMs;
  #own = new Map();

  // Any tab may send an answer that another has left behind for `orphanedMs`.
  constructor(prefix, orphanedMs) {
    this.#orphanedMs = orphanedMs;
    this.#prefix = `reviewflow ${prefix} `;
  }

  put(entry) {
    this.#own.set(entry.answer.assignment, entry);
    localStorage.setItem(this.#prefix + entry.answer.assignment, JSON.stringify(entry));
  }

  remove(assignment) {
    const entry = this.#own.get(assignment);
    this.#own.delete(assignment);
    localStorage.removeItem(this.#prefix + assignment);
    return entry;
  }

  // Whether any tab has an answer for it.
  has(assignment) {
    return this.#own.has(assignment) || localStorage.getItem(this.#prefix + assignment) !== null;
  }

  hasAnyBut(assignment) {
    return Object.keys(localStorage).some((key) => ![null, assignment].includes(this.assignmentOf(key)));
  }

  // The assignment that a change to this key of the storage is about, if it is one of ours.
  assignmentOf(key) {
    return key?.startsWith(this.#prefix) ? Number(key.slice(this.#prefix.length)) : null;
  }

  entries() {
    for (const key of Object.keys(localStorage)) {
      const assignment = this.assignmentOf(key);
      if (assignment === null || this.#own.has(assignment)) continue;
      const entry = JSON.parse(localStorage.getItem(key));
      if (entry && Math.abs(Date.now() - entry.at) >= this.#orphanedMs) this.#own.set(assignment, entry);
    }
    return [...this.#own.values()];
  }
}
