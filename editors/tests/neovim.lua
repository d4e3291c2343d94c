-- Tries each feature in a real editor. The current folder is a project from `statblock new`.

local PATIENCE_MS = 30000

---@param what string
---@param is_done fun(): boolean
local function wait_for(what, is_done)
  assert(vim.wait(PATIENCE_MS, is_done, 20), "timed out waiting for " .. what)
end

---@param actual any
---@param expected any
local function expect(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect({ actual = actual, expected = expected }))
end

---@param path string
local function open(path)
  vim.cmd.edit(path)
  wait_for("the server", function()
    local client = vim.lsp.get_clients({ bufnr = 0, name = "statblock" })[1]
    return client ~= nil and client.initialized == true
  end)
end

---Puts the cursor where a pattern first matches.
---@param pattern string
local function go_to(pattern)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search(pattern, "c") > 0, "no " .. pattern)
end

---@param method string
---@return any
local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return assert(client:request_sync(method, position, PATIENCE_MS, 0)).result
end

---@return vim.Diagnostic[]
local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

vim.fn.writefile({ "[effects.Ember]", "duration = [3, 4]", "[kits]" }, "rules/fire.toml")
vim.fn.writefile({ "Kit,Effects", "Imp,Ember" }, "rules/kits.csv")
vim.fn.writefile({ 'use "../rules"', "spawn hero", "apply hero Ember" }, "scenarios/fire.scenario")

-- Diagnostics. The emoji is four bytes to the editor, and two columns to the protocol.
open("rules/fire.toml")
local line = '"😀" = { effects = ["Emb"] }'
vim.api.nvim_buf_set_lines(0, -1, -1, false, { line })
wait_for("an error", function()
  return #errors() > 0
end)
expect(line:sub(errors()[1].col + 1, errors()[1].end_col), '"Emb"')

-- Completion.
go_to('Emb\\zs"')
local edit = ask("textDocument/completion").items[1].textEdit
vim.lsp.util.apply_text_edits({ edit }, vim.api.nvim_get_current_buf(), "utf-16")
expect(vim.api.nvim_get_current_line(), '"😀" = { effects = ["Ember"] }')
wait_for("the error to go", function()
  return #errors() == 0
end)

-- Hover.
go_to("duration")
assert(ask("textDocument/hover").contents.value:find("rank 2: 4", 1, true), "the hover has no ranks")

-- References and definition, from a scenario.
open("scenarios/fire.scenario")
go_to("Ember")
vim.lsp.buf.references()
wait_for("references", function()
  return #vim.fn.getqflist() > 0
end)
expect(#vim.fn.getqflist(), 4)
vim.cmd.cclose()
vim.lsp.buf.definition()
wait_for("the jump", function()
  return vim.fn.expand("%:t") == "fire.toml"
end)
expect(vim.api.nvim_win_get_cursor(0), { 1, 9 })

-- Rename.
vim.lsp.buf.rename("Hot Coal")
wait_for("the rename", function()
  return vim.fn.getline(1) == '[effects."Hot Coal"]'
end)
vim.cmd("silent wall")
expect(vim.fn.readfile("rules/kits.csv")[2], "Imp,Hot Coal")
expect(vim.fn.readfile("scenarios/fire.scenario")[3], 'apply hero "Hot Coal"')
expect(vim.list_slice(vim.fn.readfile("rules/fire.toml"), 4), {
  '"😀" = { effects = ["Hot Coal"] }',
  "",
  "[renames.effects]",
  'Ember = "Hot Coal"',
})
