-- The directory's operations, each of them atomic. ARGV: the keys' prefix, the calling node, the operation, its arguments.
local prefix, node, operation = ARGV[1], ARGV[2], ARGV[3]
local call = redis.call
local entries, aliases = prefix .. 'entries', prefix .. 'aliases'
local nodes, leases, lapsed = prefix .. 'nodes', prefix .. 'leases', prefix .. 'lapsed'

-- An entry is an array of these.
local NODE, ID, DATA, CHANNEL, INDEXES, ALIASES = 1, 2, 3, 4, 5, 6
local ADDED, CHANGED, REMOVED = 0, 1, 2
-- Redis does nothing else while a script runs.
local STRIDE = 1000

local function lines(text)
  return string.gmatch(text, '[^\n]+')
end

local function load(key)
  local packed = call('HGET', entries, key)
  return packed and cmsgpack.unpack(packed)
end

local updates = {}

local function report(channel, kind, data)
  if channel ~= '' then
    updates[channel] = updates[channel] or {}
    table.insert(updates[channel], string.char(0x92, kind) .. data)
  end
end

-- As a MessagePack array of pairs. Sent from here so that the updates of one entry keep their order whichever node causes them.
local function publishNews()
  for channel, items in pairs(updates) do
    call('PUBLISH', prefix .. channel, struct.pack('>BI4', 0xdd, #items) .. table.concat(items))
  end
end

local function forEachOnlyIn(text, other, action)
  if text ~= other then
    local isShared = {}
    for name in lines(other) do isShared[name] = true end
    for name in lines(text) do
      if not isShared[name] then action(name) end
    end
  end
end

local NOTHING = {'', '', '', '', '', ''}

local function replace(key, old, new)
  forEachOnlyIn(old[INDEXES], new[INDEXES], function(name) call('ZREM', prefix .. 'index:' .. name, key) end)
  forEachOnlyIn(new[INDEXES], old[INDEXES], function(name) call('ZADD', prefix .. 'index:' .. name, new[ID], key) end)
  forEachOnlyIn(old[ALIASES], new[ALIASES], function(name)
    if call('HGET', aliases, name) == key then call('HDEL', aliases, name) end
  end)
  forEachOnlyIn(new[ALIASES], old[ALIASES], function(name) call('HSET', aliases, name, key) end)
  forEachOnlyIn(old[NODE], new[NODE], function(name) call('SREM', prefix .. 'owned:' .. name, key) end)
  forEachOnlyIn(new[NODE], old[NODE], function(name) call('SADD', prefix .. 'owned:' .. name, key) end)
  if new == NOTHING then call('HDEL', entries, key) else call('HSET', entries, key, cmsgpack.pack(new)) end
end

-- Gives whether there may be more to do.
local function reap(now)
  for _, late in ipairs(call('ZRANGEBYSCORE', leases, '-inf', now)) do
    call('ZREM', leases, late)
    call('HDEL', nodes, late)
    call('SADD', lapsed, late)
  end
  local late = call('SRANDMEMBER', lapsed)
  if not late then return 0 end
  local keys = call('SPOP', prefix .. 'owned:' .. late, STRIDE)
  for _, key in ipairs(keys) do
    local old = load(key)
    if old and old[NODE] == late then
      replace(key, old, NOTHING)
      report(old[CHANNEL], REMOVED, old[DATA])
    end
  end
  if #keys < STRIDE then call('SREM', lapsed, late) end
  publishNews()
  return 1
end

local operations = {}

function operations.beat()
  local summary, milliseconds, mayEnrol = ARGV[4], tonumber(ARGV[5]), ARGV[6] == '1'
  local time = call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local wasKnown = call('HEXISTS', nodes, node)
  if wasKnown == 1 or mayEnrol then
    call('ZADD', leases, now + milliseconds, node)
    call('HSET', nodes, node, struct.pack('>d', now) .. summary)
    call('SREM', lapsed, node)
  end
  -- The node's subscription takes silence for a broken connection.
  call('PUBLISH', prefix .. 'node:' .. node, '')
  return {wasKnown, now, reap(now), call('HVALS', nodes)}
end

function operations.write()
  if call('HEXISTS', nodes, node) == 0 then return false end
  local refused = {}
  for at = 4, #ARGV, 8 do
    local mode, key, isNews = ARGV[at], ARGV[at + 1], ARGV[at + 7] == '1'
    local new = {node, unpack(ARGV, at + 2, at + 6)}
    local old = load(key) or NOTHING
    local isOwn = old[NODE] == node
    if mode == 'remove' then
      if isOwn then replace(key, old, NOTHING) end
      -- Also of one that a flush has taken, since those who watch still show it.
      local last = isOwn and old or new
      if isOwn or old == NOTHING then report(last[CHANNEL], REMOVED, last[DATA]) end
    elseif isOwn or old == NOTHING or (mode == 'takeOver' and old[ID] == new[ID]) then
      replace(key, old, new)
      if isNews or old[DATA] ~= new[DATA] then report(new[CHANNEL], isOwn and CHANGED or ADDED, new[DATA]) end
    else
      table.insert(refused, key)
    end
  end
  publishNews()
  return refused
end

function operations.find()
  local found = {}
  for at = 4, #ARGV do
    local entry = load(call('HGET', aliases, ARGV[at]) or ARGV[at])
    found[at - 3] = entry and entry[DATA] or ''
  end
  return found
end

-- Walks the smallest of the indexes. Gives the id at which it stopped, or 0 at the end, and what it has found.
function operations.search()
  local after, limit, indexes, sizes = ARGV[4], tonumber(ARGV[5]), {}, {}
  for at = 6, #ARGV do
    local index = prefix .. 'index:' .. ARGV[at]
    indexes[at - 5], sizes[index] = index, #ARGV > 6 and call('ZCARD', index) or 0
  end
  table.sort(indexes, function(one, other) return sizes[one] < sizes[other] end)
  local count, found = #indexes == 1 and limit or STRIDE, {}
  local rows = call('ZRANGEBYSCORE', indexes[1], '(' .. after, '+inf', 'WITHSCORES', 'LIMIT', 0, count)
  for at = 1, #rows, 2 do
    local other = 2
    while indexes[other] and call('ZSCORE', indexes[other], rows[at]) do other = other + 1 end
    local entry = not indexes[other] and load(rows[at])
    if entry then table.insert(found, entry[DATA]) end
    if #found == limit or at + 1 == 2 * count then return {tonumber(rows[at + 1]), found} end
  end
  return {0, found}
end

return operations[operation]()
