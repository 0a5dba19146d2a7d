SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA audit;
CREATE SCHEMA fraud;
CREATE SCHEMA inventory;
CREATE SCHEMA notification;
CREATE SCHEMA orders;
CREATE SCHEMA payment;
CREATE SCHEMA sales;
CREATE SCHEMA shipping;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE audit.audit_events (
    key text NOT NULL COLLATE pg_catalog."C",
    order_id text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    service text NOT NULL COLLATE pg_catalog."C",
    level bigint NOT NULL,
    "time" timestamp with time zone,
    reason text COLLATE pg_catalog."C",
    detail text COLLATE pg_catalog."C"
);
CREATE TABLE audit.dead_letters (
    id text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C",
    parked_at timestamp with time zone
);
CREATE TABLE audit.outbox (
    id bigint NOT NULL,
    created_at timestamp with time zone,
    messages bigint NOT NULL,
    payload text NOT NULL COLLATE pg_catalog."C"
)
WITH (toast_tuple_target='8160', vacuum_index_cleanup='on', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500', autovacuum_vacuum_cost_delay='0', toast.autovacuum_vacuum_scale_factor='0', toast.autovacuum_vacuum_threshold='500', toast.autovacuum_vacuum_cost_delay='0');
ALTER TABLE ONLY audit.outbox ALTER COLUMN payload SET STORAGE EXTERNAL;
ALTER TABLE audit.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME audit.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE audit.schema_migrations (
    version bigint NOT NULL
);
CREATE TABLE fraud.dead_letters (
    id text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C",
    parked_at timestamp with time zone
);
CREATE TABLE fraud.order_spans (
    key text NOT NULL COLLATE pg_catalog."C",
    start timestamp with time zone,
    sightings text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE fraud.outbox (
    id bigint NOT NULL,
    created_at timestamp with time zone,
    messages bigint NOT NULL,
    payload text NOT NULL COLLATE pg_catalog."C"
)
WITH (toast_tuple_target='8160', vacuum_index_cleanup='on', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500', autovacuum_vacuum_cost_delay='0', toast.autovacuum_vacuum_scale_factor='0', toast.autovacuum_vacuum_threshold='500', toast.autovacuum_vacuum_cost_delay='0');
ALTER TABLE ONLY fraud.outbox ALTER COLUMN payload SET STORAGE EXTERNAL;
ALTER TABLE fraud.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME fraud.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE fraud.schema_migrations (
    version bigint NOT NULL
);
CREATE TABLE inventory.adjustments (
    key text NOT NULL COLLATE pg_catalog."C",
    sku text NOT NULL COLLATE pg_catalog."C",
    delta bigint NOT NULL,
    reason text NOT NULL COLLATE pg_catalog."C",
    "time" timestamp with time zone
);
CREATE TABLE inventory.dead_letters (
    id text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C",
    parked_at timestamp with time zone
);
CREATE TABLE inventory.outbox (
    id bigint NOT NULL,
    created_at timestamp with time zone,
    messages bigint NOT NULL,
    payload text NOT NULL COLLATE pg_catalog."C"
)
WITH (toast_tuple_target='8160', vacuum_index_cleanup='on', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500', autovacuum_vacuum_cost_delay='0', toast.autovacuum_vacuum_scale_factor='0', toast.autovacuum_vacuum_threshold='500', toast.autovacuum_vacuum_cost_delay='0');
ALTER TABLE ONLY inventory.outbox ALTER COLUMN payload SET STORAGE EXTERNAL;
ALTER TABLE inventory.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME inventory.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE inventory.products (
    sku text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    available bigint NOT NULL,
    reserved bigint NOT NULL,
    supplied bigint NOT NULL,
    CONSTRAINT products_available_check CHECK ((available >= 0)),
    CONSTRAINT products_reserved_check CHECK ((reserved >= 0))
);
CREATE TABLE inventory.reservations (
    order_id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    flow text NOT NULL COLLATE pg_catalog."C",
    attempt bigint NOT NULL,
    journal text NOT NULL COLLATE pg_catalog."C",
    purchase text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE inventory.schema_migrations (
    version bigint NOT NULL
);
CREATE TABLE notification.dead_letters (
    id text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C",
    parked_at timestamp with time zone
);
CREATE TABLE notification.notifications (
    key text NOT NULL COLLATE pg_catalog."C",
    order_id text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    "time" timestamp with time zone,
    sent_at timestamp with time zone,
    purchase text NOT NULL COLLATE pg_catalog."C",
    due_at timestamp with time zone,
    leased bigint NOT NULL,
    tries bigint NOT NULL,
    unknown_since timestamp with time zone,
    traceparent text COLLATE pg_catalog."C"
);
CREATE TABLE notification.outbox (
    id bigint NOT NULL,
    created_at timestamp with time zone,
    messages bigint NOT NULL,
    payload text NOT NULL COLLATE pg_catalog."C"
)
WITH (toast_tuple_target='8160', vacuum_index_cleanup='on', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500', autovacuum_vacuum_cost_delay='0', toast.autovacuum_vacuum_scale_factor='0', toast.autovacuum_vacuum_threshold='500', toast.autovacuum_vacuum_cost_delay='0');
ALTER TABLE ONLY notification.outbox ALTER COLUMN payload SET STORAGE EXTERNAL;
ALTER TABLE notification.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME notification.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE notification.schema_migrations (
    version bigint NOT NULL
);
CREATE TABLE orders.dead_letters (
    id text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C",
    parked_at timestamp with time zone
);
CREATE TABLE orders.idempotency_keys (
    key text NOT NULL COLLATE pg_catalog."C",
    order_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE orders.order_counts (
    slot text NOT NULL COLLATE pg_catalog."C",
    pending_stock bigint NOT NULL,
    pending_payment bigint NOT NULL,
    paid bigint NOT NULL,
    fulfilled bigint NOT NULL,
    cancelling bigint NOT NULL,
    cancelled bigint NOT NULL
);
CREATE TABLE orders.orders (
    order_id text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    customer_id text NOT NULL COLLATE pg_catalog."C",
    reference text COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    total_minor bigint NOT NULL,
    currency_digits bigint NOT NULL,
    flow text NOT NULL COLLATE pg_catalog."C",
    placed_at timestamp with time zone,
    finished_at timestamp with time zone,
    timed_from timestamp with time zone,
    overdue bigint NOT NULL,
    attempt bigint NOT NULL,
    flagged_at timestamp with time zone,
    attention text COLLATE pg_catalog."C",
    channel text COLLATE pg_catalog."C",
    email text COLLATE pg_catalog."C",
    payment_method text COLLATE pg_catalog."C",
    payment_customer text COLLATE pg_catalog."C",
    shipping_address text COLLATE pg_catalog."C",
    progress text NOT NULL COLLATE pg_catalog."C",
    journal text NOT NULL COLLATE pg_catalog."C",
    items text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT orders_total_minor_check CHECK ((total_minor >= 0))
);
CREATE TABLE orders.outbox (
    id bigint NOT NULL,
    created_at timestamp with time zone,
    messages bigint NOT NULL,
    payload text NOT NULL COLLATE pg_catalog."C"
)
WITH (toast_tuple_target='8160', vacuum_index_cleanup='on', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500', autovacuum_vacuum_cost_delay='0', toast.autovacuum_vacuum_scale_factor='0', toast.autovacuum_vacuum_threshold='500', toast.autovacuum_vacuum_cost_delay='0');
ALTER TABLE ONLY orders.outbox ALTER COLUMN payload SET STORAGE EXTERNAL;
ALTER TABLE orders.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME orders.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE orders.sagas (
    order_id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    failure_step text COLLATE pg_catalog."C",
    failure_reason text COLLATE pg_catalog."C",
    steps text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE orders.schema_migrations (
    version bigint NOT NULL
);
CREATE TABLE payment.dead_letters (
    id text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C",
    parked_at timestamp with time zone
);
CREATE TABLE payment.outbox (
    id bigint NOT NULL,
    created_at timestamp with time zone,
    messages bigint NOT NULL,
    payload text NOT NULL COLLATE pg_catalog."C"
)
WITH (toast_tuple_target='8160', vacuum_index_cleanup='on', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500', autovacuum_vacuum_cost_delay='0', toast.autovacuum_vacuum_scale_factor='0', toast.autovacuum_vacuum_threshold='500', toast.autovacuum_vacuum_cost_delay='0');
ALTER TABLE ONLY payment.outbox ALTER COLUMN payload SET STORAGE EXTERNAL;
ALTER TABLE payment.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME payment.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE payment.payments (
    order_id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    flow text NOT NULL COLLATE pg_catalog."C",
    attempt bigint NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    amount_minor bigint NOT NULL,
    currency_digits bigint NOT NULL,
    provider text NOT NULL COLLATE pg_catalog."C",
    reference text COLLATE pg_catalog."C",
    checkpoint text COLLATE pg_catalog."C",
    undo_wanted bigint NOT NULL,
    round bigint NOT NULL,
    due_at timestamp with time zone,
    leased bigint NOT NULL,
    tries bigint NOT NULL,
    unknown_since timestamp with time zone,
    traceparent text COLLATE pg_catalog."C",
    journal text NOT NULL COLLATE pg_catalog."C",
    purchase text NOT NULL COLLATE pg_catalog."C",
    CONSTRAINT payments_amount_minor_check CHECK ((amount_minor >= 0))
);
CREATE TABLE payment.schema_migrations (
    version bigint NOT NULL
);
CREATE TABLE sales.dead_letters (
    id text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C",
    parked_at timestamp with time zone
);
CREATE TABLE sales.orders_by_hour (
    key text NOT NULL COLLATE pg_catalog."C",
    hour timestamp with time zone,
    currency text NOT NULL COLLATE pg_catalog."C",
    sku text COLLATE pg_catalog."C",
    orders bigint NOT NULL,
    revenue text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE sales.outbox (
    id bigint NOT NULL,
    created_at timestamp with time zone,
    messages bigint NOT NULL,
    payload text NOT NULL COLLATE pg_catalog."C"
)
WITH (toast_tuple_target='8160', vacuum_index_cleanup='on', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500', autovacuum_vacuum_cost_delay='0', toast.autovacuum_vacuum_scale_factor='0', toast.autovacuum_vacuum_threshold='500', toast.autovacuum_vacuum_cost_delay='0');
ALTER TABLE ONLY sales.outbox ALTER COLUMN payload SET STORAGE EXTERNAL;
ALTER TABLE sales.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME sales.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE sales.products_by_hour (
    key text NOT NULL COLLATE pg_catalog."C",
    hour timestamp with time zone,
    currency text NOT NULL COLLATE pg_catalog."C",
    sku text COLLATE pg_catalog."C",
    units bigint NOT NULL,
    revenue text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE sales.sales (
    order_id text NOT NULL COLLATE pg_catalog."C",
    "time" timestamp with time zone,
    currency text NOT NULL COLLATE pg_catalog."C",
    cancelled bigint NOT NULL,
    items text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE sales.schema_migrations (
    version bigint NOT NULL
);
CREATE TABLE shipping.dead_letters (
    id text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C",
    parked_at timestamp with time zone
);
CREATE TABLE shipping.outbox (
    id bigint NOT NULL,
    created_at timestamp with time zone,
    messages bigint NOT NULL,
    payload text NOT NULL COLLATE pg_catalog."C"
)
WITH (toast_tuple_target='8160', vacuum_index_cleanup='on', autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='500', autovacuum_vacuum_cost_delay='0', toast.autovacuum_vacuum_scale_factor='0', toast.autovacuum_vacuum_threshold='500', toast.autovacuum_vacuum_cost_delay='0');
ALTER TABLE ONLY shipping.outbox ALTER COLUMN payload SET STORAGE EXTERNAL;
ALTER TABLE shipping.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME shipping.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE shipping.schema_migrations (
    version bigint NOT NULL
);
CREATE TABLE shipping.shipments (
    order_id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    flow text NOT NULL COLLATE pg_catalog."C",
    attempt bigint NOT NULL,
    provider text NOT NULL COLLATE pg_catalog."C",
    reference text COLLATE pg_catalog."C",
    checkpoint text COLLATE pg_catalog."C",
    undo_wanted bigint NOT NULL,
    round bigint NOT NULL,
    due_at timestamp with time zone,
    leased bigint NOT NULL,
    tries bigint NOT NULL,
    unknown_since timestamp with time zone,
    traceparent text COLLATE pg_catalog."C",
    journal text NOT NULL COLLATE pg_catalog."C",
    purchase text NOT NULL COLLATE pg_catalog."C"
);
INSERT INTO audit.audit_events VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e	01	OrderPlaced', '01a2af16-0312-798e-92e7-12394b7cff7e', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.105563+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e	01	StockReserved', '01a2af16-0312-798e-92e7-12394b7cff7e', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.110018+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e	01	PaymentApproved', '01a2af16-0312-798e-92e7-12394b7cff7e', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 21:23:05.125752+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e	01	ShipmentBooked', '01a2af16-0312-798e-92e7-12394b7cff7e', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 21:23:05.133717+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e	02	OrderFulfilled', '01a2af16-0312-798e-92e7-12394b7cff7e', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 21:23:05.136392+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0336-7e8f-96b7-8755d71f7fe3	01	OrderPlaced', '01a2af16-0336-7e8f-96b7-8755d71f7fe3', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.141975+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0336-7e8f-96b7-8755d71f7fe3	01	StockReserved', '01a2af16-0336-7e8f-96b7-8755d71f7fe3', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.148708+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0336-7e8f-96b7-8755d71f7fe3	01	PaymentFailed', '01a2af16-0336-7e8f-96b7-8755d71f7fe3', 'PaymentFailed', 1, 'payment', 1, '2026-12-25 21:23:05.154436+00', 'PAYMENT_DECLINED', 'no� �<b>thanks</b>');
INSERT INTO audit.audit_events VALUES ('01a2af16-0336-7e8f-96b7-8755d71f7fe3	02	StockReleased', '01a2af16-0336-7e8f-96b7-8755d71f7fe3', 'StockReleased', 2, 'inventory', 0, '2026-12-25 21:23:05.156723+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0336-7e8f-96b7-8755d71f7fe3	02	OrderCancelled', '01a2af16-0336-7e8f-96b7-8755d71f7fe3', 'OrderCancelled', 2, 'orders', 1, '2026-12-25 21:23:05.162659+00', 'PAYMENT_DECLINED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-035b-7504-ab85-b0327e9c4f70	01	OrderPlaced', '01a2af16-035b-7504-ab85-b0327e9c4f70', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.17811+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-035b-7504-ab85-b0327e9c4f70	01	StockReserved', '01a2af16-035b-7504-ab85-b0327e9c4f70', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.180777+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0361-7bcb-a24b-fbeda44e168b	01	OrderPlaced', '01a2af16-0361-7bcb-a24b-fbeda44e168b', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.185317+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0361-7bcb-a24b-fbeda44e168b	01	StockReserved', '01a2af16-0361-7bcb-a24b-fbeda44e168b', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.187082+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0361-7bcb-a24b-fbeda44e168b	01	PaymentApproved', '01a2af16-0361-7bcb-a24b-fbeda44e168b', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 21:23:05.190577+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7	01	OrderPlaced', '01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.197407+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7	01	StockReserved', '01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.199351+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7	01	PaymentApproved', '01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 21:23:05.210091+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7	01	ShipmentBooked', '01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 21:23:05.213844+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7	02	OrderFulfilled', '01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 21:23:05.216411+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7	03	CancellationRequested', '01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'CancellationRequested', 3, 'orders', 1, '2026-12-25 21:23:05.219467+00', 'REQUESTED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7	02	ShipmentCancelled', '01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'ShipmentCancelled', 2, 'shipping', 0, '2026-12-25 21:23:05.226352+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21	01	OrderPlaced', '01a2af16-0393-73f2-935e-5caf114dbe21', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.234812+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21	01	StockReserved', '01a2af16-0393-73f2-935e-5caf114dbe21', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.236886+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21	01	PaymentApproved', '01a2af16-0393-73f2-935e-5caf114dbe21', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 21:23:05.24267+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21	01	ShipmentBooked', '01a2af16-0393-73f2-935e-5caf114dbe21', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 21:23:05.246245+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21	02	OrderFulfilled', '01a2af16-0393-73f2-935e-5caf114dbe21', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 21:23:05.248011+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21	03	CancellationRequested', '01a2af16-0393-73f2-935e-5caf114dbe21', 'CancellationRequested', 3, 'orders', 1, '2026-12-25 21:23:05.255484+00', 'REQUESTED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21	02	ShipmentCancelled', '01a2af16-0393-73f2-935e-5caf114dbe21', 'ShipmentCancelled', 2, 'shipping', 0, '2026-12-25 21:23:05.264208+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21	02	RefundFailed', '01a2af16-0393-73f2-935e-5caf114dbe21', 'RefundFailed', 2, 'payment', 2, '2026-12-25 21:23:05.268554+00', NULL, 'no� �<b>thanks</b>');
INSERT INTO audit.audit_events VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a	01	OrderPlaced', '01a2af16-052f-7a43-86ae-3b708bbb091a', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.641859+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a	01	StockReserved', '01a2af16-052f-7a43-86ae-3b708bbb091a', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.655826+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a	01	PaymentApproved', '01a2af16-052f-7a43-86ae-3b708bbb091a', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 21:23:05.676267+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a	01	ShipmentBooked', '01a2af16-052f-7a43-86ae-3b708bbb091a', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 21:23:05.684465+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a	02	OrderFulfilled', '01a2af16-052f-7a43-86ae-3b708bbb091a', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 21:23:05.687517+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d	01	OrderPlaced', '01a2af16-0568-718d-95ed-ce35a6c2414d', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.703706+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d	01	StockReserved', '01a2af16-0568-718d-95ed-ce35a6c2414d', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.706006+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d	01	PaymentFailed', '01a2af16-0568-718d-95ed-ce35a6c2414d', 'PaymentFailed', 1, 'payment', 1, '2026-12-25 21:23:05.712773+00', 'PAYMENT_DECLINED', 'no� �<b>thanks</b>');
INSERT INTO audit.audit_events VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d	02	StockReleased', '01a2af16-0568-718d-95ed-ce35a6c2414d', 'StockReleased', 2, 'inventory', 0, '2026-12-25 21:23:05.717211+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d	02	OrderCancelled', '01a2af16-0568-718d-95ed-ce35a6c2414d', 'OrderCancelled', 2, 'orders', 1, '2026-12-25 21:23:05.71931+00', 'PAYMENT_DECLINED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-057c-7c23-a479-ad44acf0e0e4	01	OrderPlaced', '01a2af16-057c-7c23-a479-ad44acf0e0e4', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.724502+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-057c-7c23-a479-ad44acf0e0e4	01	StockReserved', '01a2af16-057c-7c23-a479-ad44acf0e0e4', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.725839+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0587-7023-bf22-40fbed243e5a	01	OrderPlaced', '01a2af16-0587-7023-bf22-40fbed243e5a', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.734593+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0587-7023-bf22-40fbed243e5a	01	StockReserved', '01a2af16-0587-7023-bf22-40fbed243e5a', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.736493+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0587-7023-bf22-40fbed243e5a	01	PaymentApproved', '01a2af16-0587-7023-bf22-40fbed243e5a', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 21:23:05.742382+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b	01	OrderPlaced', '01a2af16-0593-7ec7-a878-9da8f3218f3b', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.747342+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b	01	StockReserved', '01a2af16-0593-7ec7-a878-9da8f3218f3b', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.749499+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b	01	PaymentApproved', '01a2af16-0593-7ec7-a878-9da8f3218f3b', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 21:23:05.755547+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b	01	ShipmentBooked', '01a2af16-0593-7ec7-a878-9da8f3218f3b', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 21:23:05.760181+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b	02	OrderFulfilled', '01a2af16-0593-7ec7-a878-9da8f3218f3b', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 21:23:05.761424+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b	03	CancellationRequested', '01a2af16-0593-7ec7-a878-9da8f3218f3b', 'CancellationRequested', 3, 'orders', 1, '2026-12-25 21:23:05.765985+00', 'REQUESTED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b	02	ShipmentCancelled', '01a2af16-0593-7ec7-a878-9da8f3218f3b', 'ShipmentCancelled', 2, 'shipping', 0, '2026-12-25 21:23:05.769827+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84	01	OrderPlaced', '01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:05.777408+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84	01	StockReserved', '01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:05.779281+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84	01	PaymentApproved', '01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 21:23:05.792773+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84	01	ShipmentBooked', '01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 21:23:05.79762+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84	02	OrderFulfilled', '01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 21:23:05.798824+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84	03	CancellationRequested', '01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'CancellationRequested', 3, 'orders', 1, '2026-12-25 21:23:05.805888+00', 'REQUESTED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84	02	ShipmentCancelled', '01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'ShipmentCancelled', 2, 'shipping', 0, '2026-12-25 21:23:05.810567+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84	02	RefundFailed', '01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'RefundFailed', 2, 'payment', 2, '2026-12-25 21:23:05.815759+00', NULL, 'no� �<b>thanks</b>');
INSERT INTO audit.audit_events VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce	01	OrderPlaced', '01a2af16-077b-7510-a6fd-871e0d765fce', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 21:23:06.233302+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce	01	StockReserved', '01a2af16-077b-7510-a6fd-871e0d765fce', 'StockReserved', 1, 'inventory', 0, '2026-12-25 21:23:06.459396+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce	01	PaymentApproved', '01a2af16-077b-7510-a6fd-871e0d765fce', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 21:23:06.468535+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce	01	ShipmentBooked', '01a2af16-077b-7510-a6fd-871e0d765fce', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 21:23:06.472969+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce	02	OrderFulfilled', '01a2af16-077b-7510-a6fd-871e0d765fce', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 21:23:06.474856+00', NULL, NULL);
INSERT INTO audit.schema_migrations VALUES (1);
INSERT INTO fraud.order_spans VALUES ('1798233760000000	bob', '2026-12-25 21:22:40+00', '[{"orderId":"01a2af16-0312-798e-92e7-12394b7cff7e","at":1798233785105563,"flow":"choreography"},{"orderId":"01a2af16-0336-7e8f-96b7-8755d71f7fe3","at":1798233785141975,"flow":"choreography"},{"orderId":"01a2af16-035b-7504-ab85-b0327e9c4f70","at":1798233785178110,"flow":"choreography"},{"orderId":"01a2af16-0361-7bcb-a24b-fbeda44e168b","at":1798233785185317,"flow":"choreography"},{"orderId":"01a2af16-036d-7cf1-bf84-a3c5274d4bb7","at":1798233785197407,"flow":"choreography"},{"orderId":"01a2af16-0393-73f2-935e-5caf114dbe21","at":1798233785234812,"flow":"choreography"},{"orderId":"01a2af16-052f-7a43-86ae-3b708bbb091a","at":1798233785641859,"flow":"orchestration"},{"orderId":"01a2af16-0568-718d-95ed-ce35a6c2414d","at":1798233785703706,"flow":"orchestration"},{"orderId":"01a2af16-057c-7c23-a479-ad44acf0e0e4","at":1798233785724502,"flow":"orchestration"},{"orderId":"01a2af16-0587-7023-bf22-40fbed243e5a","at":1798233785734593,"flow":"orchestration"},{"orderId":"01a2af16-0593-7ec7-a878-9da8f3218f3b","at":1798233785747342,"flow":"orchestration"},{"orderId":"01a2af16-05b1-7cf8-adbd-148d91fbbc84","at":1798233785777408,"flow":"orchestration"},{"orderId":"01a2af16-077b-7510-a6fd-871e0d765fce","at":1798233786233302,"flow":"choreography"}]');
INSERT INTO fraud.schema_migrations VALUES (1);
INSERT INTO inventory.adjustments VALUES ('delivery-1	A', 'A', 10, 'delivery', '2026-12-25 21:23:04.085446+00');
INSERT INTO inventory.products VALUES ('A', 'Keyboard', 99, 11, 110);
INSERT INTO inventory.reservations VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.110018Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T21:23:05.105563Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-0336-7e8f-96b7-8755d71f7fe3', 'UNDONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.148708Z"},{"type":"StockReleased","time":"2026-12-25T21:23:05.156723Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T21:23:05.141975Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-035b-7504-ab85-b0327e9c4f70', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.180777Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"charging","total":2.50,"placedAt":"2026-12-25T21:23:05.17811Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-0361-7bcb-a24b-fbeda44e168b', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.187082Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T21:23:05.185317Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.199351Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T21:23:05.197407Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.236886Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T21:23:05.234812Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a', 'DONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.655826Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T21:23:05.641859Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d', 'UNDONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.706006Z"},{"type":"StockReleased","time":"2026-12-25T21:23:05.717211Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T21:23:05.703706Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-057c-7c23-a479-ad44acf0e0e4', 'DONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.725839Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"charging","total":2.50,"placedAt":"2026-12-25T21:23:05.724502Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-0587-7023-bf22-40fbed243e5a', 'DONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.736493Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T21:23:05.734593Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b', 'DONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.749499Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T21:23:05.747342Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'DONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:05.779281Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T21:23:05.777408Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T21:23:06.459396Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T21:23:06.233302Z"}');
INSERT INTO inventory.schema_migrations VALUES (1);
INSERT INTO notification.notifications VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e	OrderFulfilled', '01a2af16-0312-798e-92e7-12394b7cff7e', 'OrderFulfilled', NULL, '2026-12-25 21:23:05.136392+00', '2026-12-25 21:23:05.14585+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T21:23:05.105563Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af16-0336-7e8f-96b7-8755d71f7fe3	OrderCancelled', '01a2af16-0336-7e8f-96b7-8755d71f7fe3', 'OrderCancelled', 'PAYMENT_DECLINED', '2026-12-25 21:23:05.162659+00', '2026-12-25 21:23:05.171323+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T21:23:05.141975Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7	OrderFulfilled', '01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'OrderFulfilled', NULL, '2026-12-25 21:23:05.216411+00', '2026-12-25 21:23:05.220546+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T21:23:05.197407Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21	OrderFulfilled', '01a2af16-0393-73f2-935e-5caf114dbe21', 'OrderFulfilled', NULL, '2026-12-25 21:23:05.248011+00', '2026-12-25 21:23:05.252831+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T21:23:05.234812Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a	OrderFulfilled', '01a2af16-052f-7a43-86ae-3b708bbb091a', 'OrderFulfilled', NULL, '2026-12-25 21:23:05.687517+00', '2026-12-25 21:23:05.69415+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T21:23:05.641859Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d	OrderCancelled', '01a2af16-0568-718d-95ed-ce35a6c2414d', 'OrderCancelled', 'PAYMENT_DECLINED', '2026-12-25 21:23:05.71931+00', '2026-12-25 21:23:05.723027+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T21:23:05.703706Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b	OrderFulfilled', '01a2af16-0593-7ec7-a878-9da8f3218f3b', 'OrderFulfilled', NULL, '2026-12-25 21:23:05.761424+00', '2026-12-25 21:23:05.765059+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T21:23:05.747342Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84	OrderFulfilled', '01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'OrderFulfilled', NULL, '2026-12-25 21:23:05.798824+00', '2026-12-25 21:23:05.805443+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T21:23:05.777408Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce	OrderFulfilled', '01a2af16-077b-7510-a6fd-871e0d765fce', 'OrderFulfilled', NULL, '2026-12-25 21:23:06.474856+00', '2026-12-25 21:23:06.481238+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T21:23:06.233302Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.schema_migrations VALUES (1);
INSERT INTO orders.dead_letters VALUES ('orders-c61fd815e48e5663', 'orders', 'the order is not a JSON object: json: expected ''null'' but found invalid token: not valid json', '{"topic":"orders","key":null,"value":"e25vdCB2YWxpZCBqc29u","headers":null,"partition":0,"offset":1,"time":"0001-01-01T00:00:00Z"}', '2026-12-25 21:23:05.043898+00');
INSERT INTO orders.idempotency_keys VALUES ('choreography fulfilled', '01a2af16-0312-798e-92e7-12394b7cff7e');
INSERT INTO orders.idempotency_keys VALUES ('choreography declined', '01a2af16-0336-7e8f-96b7-8755d71f7fe3');
INSERT INTO orders.idempotency_keys VALUES ('choreography charging', '01a2af16-035b-7504-ab85-b0327e9c4f70');
INSERT INTO orders.idempotency_keys VALUES ('choreography booking', '01a2af16-0361-7bcb-a24b-fbeda44e168b');
INSERT INTO orders.idempotency_keys VALUES ('choreography refunding', '01a2af16-036d-7cf1-bf84-a3c5274d4bb7');
INSERT INTO orders.idempotency_keys VALUES ('choreography owed', '01a2af16-0393-73f2-935e-5caf114dbe21');
INSERT INTO orders.idempotency_keys VALUES ('orchestration fulfilled', '01a2af16-052f-7a43-86ae-3b708bbb091a');
INSERT INTO orders.idempotency_keys VALUES ('orchestration declined', '01a2af16-0568-718d-95ed-ce35a6c2414d');
INSERT INTO orders.idempotency_keys VALUES ('orchestration charging', '01a2af16-057c-7c23-a479-ad44acf0e0e4');
INSERT INTO orders.idempotency_keys VALUES ('orchestration booking', '01a2af16-0587-7023-bf22-40fbed243e5a');
INSERT INTO orders.idempotency_keys VALUES ('orchestration refunding', '01a2af16-0593-7ec7-a878-9da8f3218f3b');
INSERT INTO orders.idempotency_keys VALUES ('orchestration owed', '01a2af16-05b1-7cf8-adbd-148d91fbbc84');
INSERT INTO orders.idempotency_keys VALUES ('choreography unpublished', '01a2af16-077b-7510-a6fd-871e0d765fce');
INSERT INTO orders.idempotency_keys VALUES ('orchestration unpublished', '01a2af16-0967-7c90-b611-4f09bc66fdd0');
INSERT INTO orders.order_counts VALUES ('12', 0, 1, 1, 1, 2, 1);
INSERT INTO orders.order_counts VALUES ('1', 0, 1, 1, 1, 2, 1);
INSERT INTO orders.order_counts VALUES ('41', 1, 0, 0, 0, 0, 0);
INSERT INTO orders.order_counts VALUES ('2', -1, 0, 0, 1, 0, 0);
INSERT INTO orders.order_counts VALUES ('63', 1, 0, 0, 0, 0, 0);
INSERT INTO orders.orders VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e', 'FULFILLED', NULL, 'bob', 'fulfilled', 'USD', 250, 2, 'choreography', '2026-12-25 21:23:05.105563+00', '2026-12-25 21:23:05.136392+00', '2026-12-25 21:23:05.105563+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{"result":"done","seq":1}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.105563Z"},{"type":"OrderFulfilled","time":"2026-12-25T21:23:05.136392Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-0336-7e8f-96b7-8755d71f7fe3', 'CANCELLED', 'PAYMENT_DECLINED', 'bob', 'declined', 'USD', 250, 2, 'choreography', '2026-12-25 21:23:05.141975+00', '2026-12-25 21:23:05.162659+00', '2026-12-25 21:23:05.15664+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"undone","seq":2},"payment":{"result":"refused","seq":1,"detail":"no� �<b>thanks</b>"},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.141975Z"},{"type":"OrderCancelled","time":"2026-12-25T21:23:05.162659Z","reason":"PAYMENT_DECLINED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-035b-7504-ab85-b0327e9c4f70', 'PENDING_PAYMENT', NULL, 'bob', 'charging', 'USD', 250, 2, 'choreography', '2026-12-25 21:23:05.17811+00', NULL, '2026-12-25 21:23:05.17811+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.17811Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-0361-7bcb-a24b-fbeda44e168b', 'PAID', NULL, 'bob', 'booking', 'USD', 250, 2, 'choreography', '2026-12-25 21:23:05.185317+00', NULL, '2026-12-25 21:23:05.185317+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.185317Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'CANCELLING', 'REQUESTED', 'bob', 'refunding', 'USD', 250, 2, 'choreography', '2026-12-25 21:23:05.197407+00', NULL, '2026-12-25 21:23:05.219467+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{"result":"undone","seq":2}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.197407Z"},{"type":"OrderFulfilled","time":"2026-12-25T21:23:05.216411Z"},{"type":"CancellationRequested","time":"2026-12-25T21:23:05.219467Z","reason":"REQUESTED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21', 'CANCELLING', 'REQUESTED', 'bob', 'owed', 'USD', 250, 2, 'choreography', '2026-12-25 21:23:05.234812+00', NULL, '2026-12-25 21:23:05.255484+00', 0, 0, '2026-12-25 21:23:05.270751+00', 'The refund was refused (no� �<b>thanks</b>), so the customer is owed 2.50 USD.', NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"undoRefused","seq":2,"detail":"no� �<b>thanks</b>"},"shipping":{"result":"undone","seq":2}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.234812Z"},{"type":"OrderFulfilled","time":"2026-12-25T21:23:05.248011Z"},{"type":"CancellationRequested","time":"2026-12-25T21:23:05.255484Z","reason":"REQUESTED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a', 'FULFILLED', NULL, 'bob', 'fulfilled', 'USD', 250, 2, 'orchestration', '2026-12-25 21:23:05.641859+00', '2026-12-25 21:23:05.687517+00', '2026-12-25 21:23:05.641859+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{"result":"done","seq":1}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.641859Z"},{"type":"OrderFulfilled","time":"2026-12-25T21:23:05.687517Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d', 'CANCELLED', 'PAYMENT_DECLINED', 'bob', 'declined', 'USD', 250, 2, 'orchestration', '2026-12-25 21:23:05.703706+00', '2026-12-25 21:23:05.71931+00', '2026-12-25 21:23:05.714045+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"undone","seq":2},"payment":{"result":"refused","seq":1,"detail":"no� �<b>thanks</b>"},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.703706Z"},{"type":"OrderCancelled","time":"2026-12-25T21:23:05.71931Z","reason":"PAYMENT_DECLINED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-057c-7c23-a479-ad44acf0e0e4', 'PENDING_PAYMENT', NULL, 'bob', 'charging', 'USD', 250, 2, 'orchestration', '2026-12-25 21:23:05.724502+00', NULL, '2026-12-25 21:23:05.724502+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.724502Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-0587-7023-bf22-40fbed243e5a', 'PAID', NULL, 'bob', 'booking', 'USD', 250, 2, 'orchestration', '2026-12-25 21:23:05.734593+00', NULL, '2026-12-25 21:23:05.734593+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.734593Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b', 'CANCELLING', 'REQUESTED', 'bob', 'refunding', 'USD', 250, 2, 'orchestration', '2026-12-25 21:23:05.747342+00', NULL, '2026-12-25 21:23:05.765985+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{"result":"undone","seq":2}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.747342Z"},{"type":"OrderFulfilled","time":"2026-12-25T21:23:05.761424Z"},{"type":"CancellationRequested","time":"2026-12-25T21:23:05.765985Z","reason":"REQUESTED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'CANCELLING', 'REQUESTED', 'bob', 'owed', 'USD', 250, 2, 'orchestration', '2026-12-25 21:23:05.777408+00', NULL, '2026-12-25 21:23:05.805888+00', 0, 0, '2026-12-25 21:23:05.817248+00', 'The refund was refused (no� �<b>thanks</b>), so the customer is owed 2.50 USD.', NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"undoRefused","seq":2,"detail":"no� �<b>thanks</b>"},"shipping":{"result":"undone","seq":2}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:05.777408Z"},{"type":"OrderFulfilled","time":"2026-12-25T21:23:05.798824Z"},{"type":"CancellationRequested","time":"2026-12-25T21:23:05.805888Z","reason":"REQUESTED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce', 'FULFILLED', NULL, 'bob', 'unpublished', 'USD', 250, 2, 'choreography', '2026-12-25 21:23:06.233302+00', '2026-12-25 21:23:06.474856+00', '2026-12-25 21:23:06.233302+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{"result":"done","seq":1}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:06.233302Z"},{"type":"OrderFulfilled","time":"2026-12-25T21:23:06.474856Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af16-0967-7c90-b611-4f09bc66fdd0', 'PENDING_STOCK', NULL, 'bob', 'unpublished', 'USD', 250, 2, 'orchestration', '2026-12-25 21:23:06.725143+00', NULL, '2026-12-25 21:23:06.725143+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{},"payment":{},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T21:23:06.725143Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.outbox OVERRIDING SYSTEM VALUE VALUES (42, '2026-12-25 21:23:06.725143+00', 2, '{"type":"OrderPlaced","time":"2026-12-25T21:23:06.725143Z","orderId":"01a2af16-0967-7c90-b611-4f09bc66fdd0","seq":1,"flow":"orchestration","customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T21:23:06.725143Z"}
{"type":"ReserveStock","time":"2026-12-25T21:23:06.725143Z","orderId":"01a2af16-0967-7c90-b611-4f09bc66fdd0","seq":1,"flow":"orchestration","customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T21:23:06.725143Z"}
');
INSERT INTO orders.sagas VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a', 'COMPLETED', NULL, NULL, '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d', 'FAILED', 'payment', 'PAYMENT_DECLINED', '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af16-057c-7c23-a479-ad44acf0e0e4', 'PAYMENT_PENDING', NULL, NULL, '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af16-0587-7023-bf22-40fbed243e5a', 'SHIPPING_PENDING', NULL, NULL, '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b', 'COMPENSATING_PAYMENT', NULL, 'REQUESTED', '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'COMPENSATING_PAYMENT', NULL, 'REQUESTED', '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af16-0967-7c90-b611-4f09bc66fdd0', 'INVENTORY_PENDING', NULL, NULL, '["inventory","payment","shipping"]');
INSERT INTO orders.schema_migrations VALUES (1);
INSERT INTO payment.payments VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e', 'DONE', 'choreography', 0, 'USD', 250, 2, 'http', 'charge/01a2af16-0312-798e-92e7-12394b7cff7e', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T21:23:05.125752Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T21:23:05.105563Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-0336-7e8f-96b7-8755d71f7fe3', 'REFUSED', 'choreography', 0, 'USD', 250, 2, 'http', NULL, NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentFailed","time":"2026-12-25T21:23:05.154436Z","reason":"PAYMENT_DECLINED","detail":"no� �<b>thanks</b>"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T21:23:05.141975Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-0361-7bcb-a24b-fbeda44e168b', 'DONE', 'choreography', 0, 'USD', 250, 2, 'http', 'charge/01a2af16-0361-7bcb-a24b-fbeda44e168b', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T21:23:05.190577Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T21:23:05.185317Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21', 'UNDO_REFUSED', 'choreography', 0, 'USD', 250, 2, 'http', 'charge/01a2af16-0393-73f2-935e-5caf114dbe21', NULL, 0, 1, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T21:23:05.24267Z"},{"type":"RefundFailed","time":"2026-12-25T21:23:05.268554Z","detail":"no� �<b>thanks</b>"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T21:23:05.234812Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a', 'DONE', 'orchestration', 0, 'USD', 250, 2, 'http', 'charge/01a2af16-052f-7a43-86ae-3b708bbb091a', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T21:23:05.676267Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T21:23:05.641859Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d', 'REFUSED', 'orchestration', 0, 'USD', 250, 2, 'http', NULL, NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentFailed","time":"2026-12-25T21:23:05.712773Z","reason":"PAYMENT_DECLINED","detail":"no� �<b>thanks</b>"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T21:23:05.703706Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-0587-7023-bf22-40fbed243e5a', 'DONE', 'orchestration', 0, 'USD', 250, 2, 'http', 'charge/01a2af16-0587-7023-bf22-40fbed243e5a', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T21:23:05.742382Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T21:23:05.734593Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'UNDO_REFUSED', 'orchestration', 0, 'USD', 250, 2, 'http', 'charge/01a2af16-05b1-7cf8-adbd-148d91fbbc84', NULL, 0, 1, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T21:23:05.792773Z"},{"type":"RefundFailed","time":"2026-12-25T21:23:05.815759Z","detail":"no� �<b>thanks</b>"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T21:23:05.777408Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'UNDOING', 'choreography', 0, 'USD', 250, 2, 'http', 'charge/01a2af16-036d-7cf1-bf84-a3c5274d4bb7', NULL, 0, 0, '2026-12-25 21:23:06.798997+00', 0, 3, '2026-12-25 21:23:05.232259+00', NULL, '[{"type":"PaymentApproved","time":"2026-12-25T21:23:05.210091Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T21:23:05.197407Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-057c-7c23-a479-ad44acf0e0e4', 'DOING', 'orchestration', 0, 'USD', 250, 2, 'http', NULL, NULL, 0, 0, '2026-12-25 21:23:07.161309+00', 0, 3, '2026-12-25 21:23:05.73199+00', NULL, 'null', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"charging","total":2.50,"placedAt":"2026-12-25T21:23:05.724502Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-035b-7504-ab85-b0327e9c4f70', 'DOING', 'choreography', 0, 'USD', 250, 2, 'http', NULL, NULL, 0, 0, '2026-12-25 21:23:07.874168+00', 0, 4, '2026-12-25 21:23:05.18475+00', NULL, 'null', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"charging","total":2.50,"placedAt":"2026-12-25T21:23:05.17811Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce', 'DONE', 'choreography', 0, 'USD', 250, 2, 'http', 'charge/01a2af16-077b-7510-a6fd-871e0d765fce', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T21:23:06.468535Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T21:23:06.233302Z"}');
INSERT INTO payment.payments VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b', 'UNDOING', 'orchestration', 0, 'USD', 250, 2, 'http', 'charge/01a2af16-0593-7ec7-a878-9da8f3218f3b', NULL, 0, 0, '2026-12-25 21:23:07.299393+00', 0, 3, '2026-12-25 21:23:05.77552+00', NULL, '[{"type":"PaymentApproved","time":"2026-12-25T21:23:05.755547Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T21:23:05.747342Z"}');
INSERT INTO payment.schema_migrations VALUES (1);
INSERT INTO sales.orders_by_hour VALUES ('2026-12-25T21	USD	', '2026-12-25 21:00:00+00', 'USD', NULL, 7, '17.50');
INSERT INTO sales.products_by_hour VALUES ('2026-12-25T21	USD	A', '2026-12-25 21:00:00+00', 'USD', 'A', 7, '17.50');
INSERT INTO sales.sales VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e', '2026-12-25 21:23:05.105563+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af16-0336-7e8f-96b7-8755d71f7fe3', '2026-12-25 21:23:05.141975+00', 'USD', 1, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7', '2026-12-25 21:23:05.197407+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21', '2026-12-25 21:23:05.234812+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a', '2026-12-25 21:23:05.641859+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af16-0568-718d-95ed-ce35a6c2414d', '2026-12-25 21:23:05.703706+00', 'USD', 1, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b', '2026-12-25 21:23:05.747342+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84', '2026-12-25 21:23:05.777408+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce', '2026-12-25 21:23:06.233302+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.schema_migrations VALUES (1);
INSERT INTO shipping.schema_migrations VALUES (1);
INSERT INTO shipping.shipments VALUES ('01a2af16-0312-798e-92e7-12394b7cff7e', 'DONE', 'choreography', 0, 'http', 'book/01a2af16-0312-798e-92e7-12394b7cff7e', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T21:23:05.133717Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T21:23:05.105563Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af16-036d-7cf1-bf84-a3c5274d4bb7', 'UNDONE', 'choreography', 0, 'http', 'book/01a2af16-036d-7cf1-bf84-a3c5274d4bb7', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T21:23:05.213844Z"},{"type":"ShipmentCancelled","time":"2026-12-25T21:23:05.226352Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T21:23:05.197407Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af16-0393-73f2-935e-5caf114dbe21', 'UNDONE', 'choreography', 0, 'http', 'book/01a2af16-0393-73f2-935e-5caf114dbe21', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T21:23:05.246245Z"},{"type":"ShipmentCancelled","time":"2026-12-25T21:23:05.264208Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T21:23:05.234812Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af16-052f-7a43-86ae-3b708bbb091a', 'DONE', 'orchestration', 0, 'http', 'book/01a2af16-052f-7a43-86ae-3b708bbb091a', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T21:23:05.684465Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T21:23:05.641859Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af16-0593-7ec7-a878-9da8f3218f3b', 'UNDONE', 'orchestration', 0, 'http', 'book/01a2af16-0593-7ec7-a878-9da8f3218f3b', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T21:23:05.760181Z"},{"type":"ShipmentCancelled","time":"2026-12-25T21:23:05.769827Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T21:23:05.747342Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af16-05b1-7cf8-adbd-148d91fbbc84', 'UNDONE', 'orchestration', 0, 'http', 'book/01a2af16-05b1-7cf8-adbd-148d91fbbc84', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T21:23:05.79762Z"},{"type":"ShipmentCancelled","time":"2026-12-25T21:23:05.810567Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T21:23:05.777408Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af16-0361-7bcb-a24b-fbeda44e168b', 'DOING', 'choreography', 0, 'http', NULL, NULL, 0, 0, '2026-12-25 21:23:06.939033+00', 0, 3, '2026-12-25 21:23:05.19516+00', NULL, 'null', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T21:23:05.185317Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af16-0587-7023-bf22-40fbed243e5a', 'DOING', 'orchestration', 0, 'http', NULL, NULL, 0, 0, '2026-12-25 21:23:07.323089+00', 0, 3, '2026-12-25 21:23:05.747341+00', NULL, 'null', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T21:23:05.734593Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af16-077b-7510-a6fd-871e0d765fce', 'DONE', 'choreography', 0, 'http', 'book/01a2af16-077b-7510-a6fd-871e0d765fce', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T21:23:06.472969Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T21:23:06.233302Z"}');
SELECT pg_catalog.setval('audit.outbox_id_seq', 1, false);
SELECT pg_catalog.setval('fraud.outbox_id_seq', 1, false);
SELECT pg_catalog.setval('inventory.outbox_id_seq', 15, true);
SELECT pg_catalog.setval('notification.outbox_id_seq', 1, false);
SELECT pg_catalog.setval('orders.outbox_id_seq', 42, true);
SELECT pg_catalog.setval('payment.outbox_id_seq', 13, true);
SELECT pg_catalog.setval('sales.outbox_id_seq', 1, false);
SELECT pg_catalog.setval('shipping.outbox_id_seq', 11, true);
ALTER TABLE ONLY audit.audit_events
    ADD CONSTRAINT audit_events_pkey PRIMARY KEY (key);
ALTER TABLE ONLY audit.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY audit.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY audit.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY fraud.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fraud.order_spans
    ADD CONSTRAINT order_spans_pkey PRIMARY KEY (key);
ALTER TABLE ONLY fraud.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY fraud.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY inventory.adjustments
    ADD CONSTRAINT adjustments_pkey PRIMARY KEY (key);
ALTER TABLE ONLY inventory.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY inventory.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY inventory.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (sku);
ALTER TABLE ONLY inventory.reservations
    ADD CONSTRAINT reservations_pkey PRIMARY KEY (order_id);
ALTER TABLE ONLY inventory.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY notification.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY notification.notifications
    ADD CONSTRAINT notifications_pkey PRIMARY KEY (key);
ALTER TABLE ONLY notification.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY notification.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY orders.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY orders.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (key);
ALTER TABLE ONLY orders.order_counts
    ADD CONSTRAINT order_counts_pkey PRIMARY KEY (slot);
ALTER TABLE ONLY orders.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (order_id);
ALTER TABLE ONLY orders.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY orders.sagas
    ADD CONSTRAINT sagas_pkey PRIMARY KEY (order_id);
ALTER TABLE ONLY orders.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY payment.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY payment.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY payment.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (order_id);
ALTER TABLE ONLY payment.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY sales.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sales.orders_by_hour
    ADD CONSTRAINT orders_by_hour_pkey PRIMARY KEY (key);
ALTER TABLE ONLY sales.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sales.products_by_hour
    ADD CONSTRAINT products_by_hour_pkey PRIMARY KEY (key);
ALTER TABLE ONLY sales.sales
    ADD CONSTRAINT sales_pkey PRIMARY KEY (order_id);
ALTER TABLE ONLY sales.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY shipping.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY shipping.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY shipping.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY shipping.shipments
    ADD CONSTRAINT shipments_pkey PRIMARY KEY (order_id);
CREATE INDEX audit_events_by_time ON audit.audit_events USING btree ("time", key) WHERE ("time" IS NOT NULL);
CREATE INDEX dead_letters_by_parked_at ON audit.dead_letters USING btree (parked_at, id) WHERE (parked_at IS NOT NULL);
CREATE INDEX dead_letters_by_parked_at ON fraud.dead_letters USING btree (parked_at, id) WHERE (parked_at IS NOT NULL);
CREATE INDEX dead_letters_by_parked_at ON inventory.dead_letters USING btree (parked_at, id) WHERE (parked_at IS NOT NULL);
CREATE INDEX dead_letters_by_parked_at ON notification.dead_letters USING btree (parked_at, id) WHERE (parked_at IS NOT NULL);
CREATE INDEX notifications_by_due_at ON notification.notifications USING btree (due_at, key) WHERE (due_at IS NOT NULL);
CREATE INDEX dead_letters_by_parked_at ON orders.dead_letters USING btree (parked_at, id) WHERE (parked_at IS NOT NULL);
CREATE INDEX orders_by_customer_id ON orders.orders USING btree (customer_id, placed_at, order_id);
CREATE INDEX orders_by_flagged_at ON orders.orders USING btree (flagged_at, order_id) WHERE (flagged_at IS NOT NULL);
CREATE INDEX orders_by_placed_at ON orders.orders USING btree (placed_at, order_id) WHERE (placed_at IS NOT NULL);
CREATE INDEX orders_by_reference ON orders.orders USING btree (reference, placed_at, order_id) WHERE (reference IS NOT NULL);
CREATE INDEX orders_by_status ON orders.orders USING btree (status, placed_at, order_id);
CREATE INDEX dead_letters_by_parked_at ON payment.dead_letters USING btree (parked_at, id) WHERE (parked_at IS NOT NULL);
CREATE INDEX payments_by_due_at ON payment.payments USING btree (due_at, order_id) WHERE (due_at IS NOT NULL);
CREATE INDEX dead_letters_by_parked_at ON sales.dead_letters USING btree (parked_at, id) WHERE (parked_at IS NOT NULL);
CREATE INDEX sales_by_time ON sales.sales USING btree ("time", order_id) WHERE ("time" IS NOT NULL);
CREATE INDEX dead_letters_by_parked_at ON shipping.dead_letters USING btree (parked_at, id) WHERE (parked_at IS NOT NULL);
CREATE INDEX shipments_by_due_at ON shipping.shipments USING btree (due_at, order_id) WHERE (due_at IS NOT NULL);
