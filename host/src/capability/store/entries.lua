-- The Redis format of a store, and each operation on it. Redis runs a script atomically but cannot roll one back,
-- so each operation checks everything before its first write. A reply is {status, result}.

-- A hash of the bucket's values; its keys, scored by age; and the caller's `bytes` and last `position`.
local values, order, usage = KEYS[1], KEYS[2], KEYS[3]
local operation, quota, overhead = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local FIRST = 4

-- What the key now costs against the quota.
local function cost(key)
  local size = redis.call('HSTRLEN', values, key)
  if size == 0 and redis.call('HEXISTS', values, key) == 0 then return 0 end
  return overhead + #key + size
end

-- `list` alternates keys and values from index `first`. Returns false if they do not fit.
local function put(list, first)
  local costs, is_new, growth = {}, {}, 0
  for i = first, #list, 2 do
    local key = list[i]
    local old = costs[key] or cost(key)
    costs[key], is_new[i] = overhead + #key + #list[i + 1], old == 0
    growth = growth + costs[key] - old
  end
  if growth > 0 and growth + (redis.call('HGET', usage, 'bytes') or 0) > quota then return false end
  if growth ~= 0 then redis.call('HINCRBY', usage, 'bytes', growth) end
  for i = first, #list, 2 do
    if is_new[i] then redis.call('ZADD', order, redis.call('HINCRBY', usage, 'position', 1), list[i]) end
    redis.call('HSET', values, list[i], list[i + 1])
  end
  return true
end

local operations = {}

function operations.exists()
  return { 'ok', redis.call('HEXISTS', values, ARGV[FIRST]) }
end

function operations.get()
  local room, found = tonumber(ARGV[FIRST]), {}
  for i = FIRST + 1, #ARGV do
    local value = redis.call('HGET', values, ARGV[i])
    room = room - (value and #value or 0)
    if room < 0 then return { 'too-large', false } end
    found[i - FIRST] = value
  end
  return { 'ok', found }
end

function operations.set()
  return { put(ARGV, FIRST) and 'ok' or 'full', false }
end

function operations.delete()
  for i = FIRST, #ARGV do
    local freed = cost(ARGV[i])
    if freed > 0 then
      -- First, because a Redis that is out of memory lets a script go on only if its first write frees some.
      redis.call('HDEL', values, ARGV[i])
      redis.call('ZREM', order, ARGV[i])
      redis.call('HINCRBY', usage, 'bytes', -freed)
    end
  end
  return { 'ok', false }
end

-- Lua's numbers are exact to 53 bits and HINCRBY to 63, so a 64-bit counter is added as two halves of ten digits.
local function halves(digits)
  return tonumber(digits:sub(1, -11)) or 0, tonumber(digits:sub(-10))
end

function operations.increment()
  local key = ARGV[FIRST]
  local digits = redis.call('HGET', values, key) or '0'
  if #digits > 20 or not digits:find('^%d+$') then return { 'not-a-counter', false } end
  local high, low = halves(digits)
  local more_high, more_low = halves(ARGV[FIRST + 1])
  high, low = high + more_high + math.floor((low + more_low) / 1e10), (low + more_low) % 1e10
  if high > 1844674407 or (high == 1844674407 and low > 3709551615) then return { 'overflow', false } end
  local sum = high > 0 and string.format('%.0f%010.0f', high, low) or string.format('%.0f', low)
  if not put({ key, sum }, 1) then return { 'full', false } end
  return { 'ok', sum }
end

function operations.keys()
  return { 'ok', redis.call('ZRANGEBYSCORE', order, '(' .. ARGV[FIRST], '+inf', 'WITHSCORES', 'LIMIT', 0, ARGV[FIRST + 1]) }
end

return operations[operation]()
