-- Every change to a deployment's tasks. ARGV[1] names the change.
--
-- A task is a hash. Until it ends it also has an entry in a stream, which is pending in a consumer
-- group. The replica that runs it keeps that entry from going idle, and XAUTOCLAIM hands an idle one
-- to exactly one other replica. Records say whose run counts, so one consumer name serves for all.
local prefix = KEYS[1]
local stream, by_expiry, usage = prefix .. ':running', prefix .. ':expiry', prefix .. ':usage'
local GROUP, CONSUMER = 'replicas', 'replica'
local MEASURES = {'running', 'stored', 'bytes'}

local function key(id)
    return prefix .. ':task:' .. id
end

-- The caller's counters, and then the server's. An owner is empty, or begins with `=`.
local function counters(owner)
    local names = {}
    for _, who in ipairs({owner, '*'}) do
        for _, measure in ipairs(MEASURES) do
            names[#names + 1] = measure .. ':' .. who
        end
    end
    return names
end

local function count(owner, changes)
    for index, name in ipairs(counters(owner)) do
        local change = changes[(index - 1) % 3 + 1]
        if change ~= 0 and redis.call('HINCRBY', usage, name, change) <= 0 then
            redis.call('HDEL', usage, name)
        end
    end
end

local function hold(entry)
    redis.call('XCLAIM', stream, GROUP, CONSUMER, 0, entry, 'FORCE', 'JUSTID')
end

local function release(entry)
    redis.call('XACK', stream, GROUP, entry)
    redis.call('XDEL', stream, entry)
end

local changes = {}

-- The six limits follow the record. Gives the place of the one that forbids the task, if any does.
function changes.create(id, owner, revision, record)
    local more = {1, 1, #record}
    for index, used in ipairs(redis.call('HMGET', usage, unpack(counters(owner)))) do
        if tonumber(used or 0) + more[(index - 1) % 3 + 1] > tonumber(ARGV[5 + index]) then
            return index - 1
        end
    end
    if redis.call('EXISTS', stream) == 0 then
        redis.call('XGROUP', 'CREATE', stream, GROUP, '$', 'MKSTREAM')
    end
    local entry = redis.call('XADD', stream, '*', 'id', id)
    hold(entry)
    redis.call('HSET', key(id), 'owner', owner, 'revision', revision, 'entry', entry, 'record', record)
    count(owner, more)
    return false
end

-- `expires` is empty until the task ends.
function changes.replace(id, owner, revision, record)
    local expires = ARGV[6]
    local stored, entry = unpack(redis.call('HMGET', key(id), 'revision', 'entry'))
    if tonumber(stored or -1) + 1 ~= tonumber(revision) then
        return 0
    end
    local growth = #record - redis.call('HSTRLEN', key(id), 'record')
    redis.call('HSET', key(id), 'revision', revision, 'record', record)
    if expires == '' then
        hold(entry)
        count(owner, {0, 0, growth})
    else
        release(entry)
        redis.call('ZADD', by_expiry, expires, id)
        count(owner, {-1, 0, growth})
    end
    return 1
end

-- The ids of the running tasks follow. `idle` is empty if this replica may claim nothing.
function changes.round(now, most, idle)
    local due = redis.call('ZRANGEBYSCORE', by_expiry, '-inf', '(' .. now, 'LIMIT', 0, most)
    for _, id in ipairs(due) do
        redis.call('ZREM', by_expiry, id)
        local owner = redis.call('HGET', key(id), 'owner')
        if owner then
            count(owner, {0, -1, -redis.call('HSTRLEN', key(id), 'record')})
            redis.call('DEL', key(id))
        end
    end

    local revisions = {}
    for index = 5, #ARGV do
        local revision, entry = unpack(redis.call('HMGET', key(ARGV[index]), 'revision', 'entry'))
        if entry then
            hold(entry)
        end
        revisions[index - 4] = tonumber(revision or 0)
    end

    local claimed = {}
    if idle ~= '' and redis.call('EXISTS', stream) == 1 then
        local entries = redis.call('XAUTOCLAIM', stream, GROUP, CONSUMER, idle, '0', 'COUNT', most)[2]
        for _, entry in ipairs(entries) do
            local id = entry[2][2]
            if redis.call('EXISTS', key(id)) == 1 then
                claimed[#claimed + 1] = id
            else
                release(entry[1])
            end
        end
    end
    return {#due, revisions, claimed}
end

return changes[ARGV[1]](ARGV[2], ARGV[3], ARGV[4], ARGV[5])
