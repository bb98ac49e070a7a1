const { reporters } = require('mocha');

/** Mocha's usual report, closed by one line that a script can read. */
module.exports = class SummaryReporter extends reporters.Spec {
  epilogue() {
    super.epilogue();
    console.log(`${this.stats.passes} passed, ${this.stats.failures} failed`);
  }
};
