// Starts `statblock lsp` for the files that it knows.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function activate() {
  const settings = workspace.getConfiguration("statblock");
  /** @type {string[]} */
  const paths = settings.get("paths", []);
  const server = { command: settings.get("program", "statblock"), args: ["lsp", ...paths] };
  const documentSelector = [{ scheme: "file", pattern: "**/*.{toml,csv,tsv,scenario,md}" }];
  client = new LanguageClient("statblock", server, { documentSelector });
  await client.start();
}

/** @returns {Promise<void>} */
async function deactivate() {
  await client?.stop();
}

module.exports = { activate, deactivate };
