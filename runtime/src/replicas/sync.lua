-- Applies one copy's changes to a session, and renews it. Gives the session's fields; or only its
-- stamp, if the copy is up to date; or nothing, if Redis has no such session.
local session, index = KEYS[1], KEYS[2]
local known_stamp, new_stamp, lifetime, capacity, channel, note = unpack(ARGV, 1, 6)
-- The rest are pairs of a field and its value. An empty value removes the field.
local first_change = 7

local stamp = redis.call('HGET', session, 'stamp')
if redis.call('HEXISTS', session, 'ended') == 1 then
  return { 'ended', 'yes' }
end
if not stamp and known_stamp ~= '' then
  return {}
end

if #ARGV >= first_change then
  for i = first_change, #ARGV, 2 do
    if ARGV[i] == 'ended' then
      redis.call('DEL', session)
    end
    if ARGV[i + 1] == '' then
      redis.call('HDEL', session, ARGV[i])
    else
      redis.call('HSET', session, ARGV[i], ARGV[i + 1])
    end
  end
  redis.call('HSET', session, 'stamp', new_stamp)
  redis.call('PUBLISH', channel, note)
  stamp = new_stamp
end

local now = redis.call('TIME')
redis.call('ZADD', index, now[1] * 1000000 + now[2], session)
redis.call('PEXPIRE', index, lifetime)
redis.call('PEXPIRE', session, lifetime)
if redis.call('ZCARD', index) > tonumber(capacity) then
  redis.call('DEL', redis.call('ZPOPMIN', index)[1])
end

if stamp == known_stamp then
  return { 'stamp', stamp }
end
return redis.call('HGETALL', session)
