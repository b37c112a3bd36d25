# More constructs of the other dialects, in the format of lineage.yml and model-labelled like it.
# These were only parsed.

- id: postgres-using-key-comes-first
  dialect: postgres
  sql: select * from (select ssn, id from customers) a left join (select status, id from orders) b using (id)
  columns:
    id: {customers.id: identity}
    ssn: {customers.ssn: identity}
    status: {orders.status: identity}

- id: postgres-keys-salts-and-look-alikes
  dialect: postgres
  sql: |
    select pgp_sym_encrypt(ssn, email) as keyed, crypt(ssn, email) as salted, substring(ssn, -4) as whole,
      substring(ssn from '...') as matched, pg_catalog.md5(ssn) as built_in, hash(ssn) as udf,
      reveal(pgp_sym_encrypt(ssn, 'k')) as opened, overlay(ssn placing 'x' from 1 for 1) as dented
    from customers
  columns:
    keyed: {customers.ssn: encrypted, customers.email: derived}
    salted: {customers.ssn: hashed, customers.email: derived}
    whole: {customers.ssn: derived}
    matched: {customers.ssn: derived}
    built_in: {customers.ssn: hashed}
    udf: {customers.ssn: derived}
    opened: {customers.ssn: derived}
    dented: {customers.ssn: derived}

- id: postgres-unaliased-and-table-functions
  dialect: postgres
  sql: |
    select c.ssn::text, lower(email), id + 1, e.item, e.n, r.a, part, (address).*
    from customers c, jsonb_array_elements(profile) with ordinality as e (item, n),
      jsonb_to_record(profile) as r (a text), regexp_split_to_table(full_name, ' ') as part
  columns:
    ssn: {customers.ssn: identity}
    lower: {customers.email: derived}
    "?column?": {customers.id: derived}
    item: {customers.profile: derived}
    n: {customers.profile: counted}
    a: {customers.profile: derived}
    part: {customers.full_name: derived}
    street: {customers.address: derived}
    city: {customers.address: derived}

- id: postgres-cte-read-before-it-is-written
  dialect: postgres
  sql: with recursive a as (select x from b), b as (select ssn as x from customers) select x from a
  columns:
    x: {customers.ssn: identity}

- id: postgres-unknown-table-function
  dialect: postgres
  sql: select f.x from customers c, lateral util.expand(c.ssn) as f
  columns:
    x: {customers.ssn: unknown, expand().*: unknown}

- id: snowflake-recursion-needs-no-keyword
  dialect: snowflake
  sql: |
    with r (a, b) as (select country, ssn from customers union all select b, a from r) select a from r
  columns:
    a: {customers.country: identity, customers.ssn: identity}

- id: snowflake-objects-decode-and-flatten
  dialect: snowflake
  sql: |
    select object_construct(e.*) as packed, object_construct(dept, 1) as keyed, decode(dept, 'x', email, 'n/a') as picked,
      f.index as place, s.value as word, regexp_replace(email, '.', '*', 3) as from_third, md5_number_lower64(email) as n
    from (select email, dept from employees) e, table(flatten(split(email, '@'))) f, lateral split_to_table(dept, ' ') s
  columns:
    packed: {employees.email: derived, employees.dept: derived}
    keyed: {employees.dept: derived}
    picked: {employees.email: derived, employees.dept: conditional}
    place: {employees.email: counted}
    word: {employees.dept: derived}
    from_third: {employees.email: derived}
    n: {employees.email: hashed}

- id: snowflake-pivot-names-keep-their-quotes
  dialect: snowflake
  sql: |
    select "'paid'" as paid from (select status, amount from orders) pivot (sum(amount) for status in ('paid'))
  columns:
    paid: {orders.amount: aggregated, orders.status: tallied}

- id: snowflake-dynamic-pivot
  dialect: snowflake
  sql: select * from (select id, status, amount from orders) pivot (sum(amount) for status in (any order by status))
  columns:
    id: {orders.id: identity}
    "*": {orders.amount: aggregated, orders.status: tallied}

- id: snowflake-match-recognize
  dialect: snowflake
  sql: |
    select * from orders match_recognize (
      partition by customer_id order by ordered_at measures last(big.card_number) as card
      pattern (big+) define big as amount > 100)
  columns:
    customer_id: {orders.customer_id: identity}
    card: {orders.card_number: derived, orders.amount: conditional, orders.customer_id: ordering, orders.ordered_at: ordering}

- id: snowflake-name-that-is-not-fixed
  dialect: snowflake
  sql: select identifier($picked) as x from (select ssn, email from customers)
  columns:
    x: {customers.ssn: unknown, customers.email: unknown}

- id: snowflake-connect-by
  dialect: snowflake
  sql: |
    select level, sys_connect_by_path(email, '/') as chain from employees
    start with manager_id is null connect by manager_id = prior id
  columns:
    level: {}
    chain: {employees.email: derived}

- id: bigquery-unnest-of-structs
  dialect: bigquery
  sql: |
    select kind, u.content, place, p
    from customers c, unnest([struct('mail' as kind, email as content), struct('tax' as kind, ssn as content)]) u,
      unnest(c.phones) as p with offset as place
  columns:
    kind: {}
    content: {customers.email: derived, customers.ssn: derived}
    place: {customers.phones: counted}
    p: {customers.phones: derived}

- id: bigquery-struct-names-come-from-the-first-row
  dialect: bigquery
  sql: select u.a from customers, unnest([struct(country as a, id as b), (ssn, id)]) u
  columns:
    a: {customers.country: derived, customers.ssn: derived, customers.id: derived}

- id: bigquery-unpivot-and-unaliased
  dialect: bigquery
  sql: select *, upper(content), 1 from (select email, ssn from customers) unpivot (content for kind in (email, ssn))
  columns:
    content: {customers.email: identity, customers.ssn: identity}
    kind: {}
    f0_: {customers.email: derived, customers.ssn: derived}
    f1_: {}

- id: bigquery-pipes-and-safe-calls
  dialect: bigquery
  sql: from customers |> select ssn, email |> extend safe.substr(ssn, -4) as tail, sha256(email) as k, sha1(email) as j
  columns:
    ssn: {customers.ssn: identity}
    email: {customers.email: identity}
    tail: {customers.ssn: masked}
    k: {customers.email: hashed}
    j: {customers.email: hashed}

- id: bigquery-select-as-value-and-keyset
  dialect: bigquery
  sql: select as value struct(aead.encrypt(email, ssn, country) as sealed) from customers
  columns:
    sealed: {customers.email: derived, customers.ssn: encrypted, customers.country: derived}

- id: bigquery-inner-union-by-name
  dialect: bigquery
  sql: select ssn, email from customers inner union all by name select email, dept from employees
  columns:
    email: {customers.email: identity, employees.email: identity}

- id: bigquery-model-reads-a-table
  dialect: bigquery
  sql: select label from ml.predict(model m, (select ssn from customers))
  columns:
    label: {customers.ssn: unknown, predict().*: unknown, m.*: unknown}

- id: databricks-generators
  dialect: databricks
  sql: |
    select posexplode(phones) as (place, phone), inline(array(struct(ssn as a, country as b))), j.nick
    from customers lateral view json_tuple(profile, 'nick') j as nick
  columns:
    place: {customers.phones: counted}
    phone: {customers.phones: derived}
    a: {customers.ssn: derived}
    b: {customers.country: derived}
    nick: {customers.profile: derived}

- id: databricks-mask-that-keeps-digits
  dialect: databricks
  sql: |
    select mask(ssn, 'X', 'x', null) as digits_stay, aes_encrypt(ssn, email) as keyed,
      exists(phones, p -> p = ssn) as has, cast(aes_decrypt(aes_encrypt(ssn, 'k'), 'k') as string) as back
    from customers
  columns:
    digits_stay: {customers.ssn: derived}
    keyed: {customers.ssn: encrypted, customers.email: derived}
    has: {customers.phones: derived, customers.ssn: derived}
    back: {customers.ssn: decrypted}

- id: databricks-except-a-field
  dialect: databricks
  sql: select * except (address.city) from (select address, country as city from customers)
  columns:
    address: {customers.address: identity}
    city: {customers.country: identity}

- id: redshift-super-unpivot-and-index
  dialect: redshift
  sql: |
    select p.kind, i, k, v, fnv_hash(ssn) as h
    from customers c, c.phones as p at i, unpivot c.profile as v at k
  columns:
    kind: {customers.phones: derived}
    i: {customers.phones: counted}
    k: {customers.profile: derived}
    v: {customers.profile: derived}
    h: {customers.ssn: hashed}

- id: redshift-exclude-after-the-list
  dialect: redshift
  sql: select *, md5(email) as k exclude (email, salary, manager_id) from employees
  columns:
    id: {employees.id: identity}
    dept: {employees.dept: identity}
    k: {employees.email: hashed}
