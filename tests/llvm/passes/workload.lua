local seed = 42
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit + 1
end

local composite, primes = {}, {}
for n = 2, 50000 do
  if not composite[n] then
    primes[#primes + 1] = n
    for multiple = n * n, 50000, n do composite[multiple] = true end
  end
end
print(#primes, primes[#primes], table.unpack(table.move(primes, 100, 104, 1, {})))

local words, counts = {}, {}
for index = 1, 5000 do
  local letters = {}
  for position = 1, random(4) do letters[position] = string.char(96 + random(6)) end
  words[index] = table.concat(letters)
end
local text = table.concat(words, " ")
for word in text:gmatch("%f[%a]%a+") do counts[word] = (counts[word] or 0) + 1 end
table.sort(words, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)
print(words[1], words[2500], words[#words], select(2, text:gsub("(%a)%1", "%1")), text:find("fed"))
print(text:sub(1, 60):gsub("%w+", string.upper):reverse(), ("ab"):rep(5, "-"), ("f(a(b))c"):match("%b()"))

local Vector = {}
Vector.__index = Vector
Vector.__add = function(a, b) return setmetatable({x = a.x + b.x, y = a.y + b.y}, Vector) end
Vector.__tostring = function(v) return ("(%.6f, %a)"):format(v.x, v.y) end
local position = setmetatable({x = 0, y = 0}, Vector)
for step = 1, 3000 do position = position + {x = math.sin(step) / step, y = step % 7 // 2 - 1.25} end
print(position, 7 // -2, -7 % 3, 1 << 62 ~ -1, math.tointeger(2 ^ 31), tonumber("zz", 36), 0x1p-3)

local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
local function walk(node, depth)
  coroutine.yield(depth)
  for _, child in ipairs(node) do walk(child, depth + 1) end
end
for _, mode in ipairs {"generational", "incremental"} do
  collectgarbage(mode)
  local sum = 0
  for depth in coroutine.wrap(function() walk(tree(13), 0) end) do sum = sum + depth end
  print(mode, sum)
end
local weak = setmetatable({{}, "kept"}, {__mode = "v"})
collectgarbage()
print(weak[1], weak[2])

local source = {"local sum = 0"}
for index = 1, 400 do source[#source + 1] = ("sum = sum + %d * (... or 1) // 3"):format(index) end
local compiled = assert(load(table.concat(source, "\n") .. " return sum"))
print(compiled(5), load(string.dump(compiled, true), "copy", "b")(7), load("x = = 1"))
print(pcall(function()
  local guard <close> = setmetatable({}, {__close = function() print("closed") end})
  error({code = 7} and "failed", 0)
end))
print(string.unpack(">I3s2d", string.pack(">I3s2d", 70000, "text", 0.1)))
print(utf8.char(0x48, 0xE9, 0x20AC, 0x1F600), utf8.codepoint("é€", 1, -1))
print("done")
