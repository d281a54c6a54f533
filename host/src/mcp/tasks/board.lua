-- The Redis format of a task, and each operation on it.

-- A hash of the task's `json` and, until it ends, the time that its `lease` runs out; and a hash of answers.
local task, answers = KEYS[1], KEYS[2]
local operation, lease = ARGV[1], tonumber(ARGV[2])

-- Redis's clock, in milliseconds, so that replicas need not agree on the time.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local leased_until = tonumber(redis.call('HGET', task, 'lease'))

if operation == 'create' then
  redis.call('HSET', task, 'json', ARGV[3], 'lease', now + lease)
  redis.call('PEXPIRE', task, ARGV[4])
elseif operation == 'read' then
  local json = redis.call('HGET', task, 'json')
  return json and { json, redis.call('HKEYS', answers), leased_until and leased_until < now and 1 or 0 }
elseif operation == 'remove' then
  redis.call('DEL', task, answers)
elseif not leased_until then
  return false
elseif operation == 'update' then
  local is_final, keeps_answers = ARGV[4] == '1', ARGV[5] == '1'
  redis.call('HSET', task, 'json', ARGV[3])
  if is_final then redis.call('HDEL', task, 'lease') end
  if not keeps_answers then redis.call('DEL', answers) end
elseif operation == 'answer' then
  for i = 3, #ARGV, 2 do redis.call('HSETNX', answers, ARGV[i], ARGV[i + 1]) end
  redis.call('PEXPIRE', answers, redis.call('PTTL', task))
elseif operation == 'renew' then
  redis.call('HSET', task, 'lease', now + lease)
  return redis.call('HGETALL', answers)
end
