-- An editing session for test_lsp.py: `nvim -l neovim_session.lua KERNLENS JULIA FILE`. It prints
-- what the editor showed at each step, as JSON.
local kernlens, julia, file = unpack(arg)
local seen = {}

local function wait_for(what, condition)
  assert(vim.wait(900000, condition, 20), "timed out waiting for " .. what)
end

vim.cmd("filetype on")
vim.lsp.config("kernlens", { cmd = { kernlens, "lsp", "--julia", julia }, filetypes = { "julia" } })
vim.lsp.enable("kernlens")
vim.lsp.inlay_hint.enable()
vim.cmd.edit(vim.fn.fnameescape(file))
wait_for("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)

vim.cmd("silent %s/const //")
vim.cmd("silent write")
wait_for("the error", function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
seen.code = found.code
seen.underlined = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
seen.related = vim.tbl_map(function(related) return related.location.range.start.line end,
  found.user_data.lsp.relatedInformation)

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
local position = vim.lsp.util.make_position_params(0, "utf-16")
seen.hover = vim.lsp.buf_request_sync(0, "textDocument/hover", position, 60000)[1].result.contents.value

vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait_for("the quick fix", function() return vim.bo.modified end)
vim.cmd("silent write")
wait_for("the error to go", function() return #vim.diagnostic.get(0) == 0 end)

local function hints()
  return vim.tbl_map(function(hint) return hint.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
end
wait_for("the hints", function() return vim.tbl_contains(hints(), "::Float32") end)
seen.hints = hints()
io.write(vim.json.encode(seen))
