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
INSERT INTO audit.audit_events VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30	01	OrderPlaced', '01a2af00-7e3b-714f-a83b-fa96b297fb30', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:34.841667+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30	01	StockReserved', '01a2af00-7e3b-714f-a83b-fa96b297fb30', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:34.84767+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30	01	PaymentApproved', '01a2af00-7e3b-714f-a83b-fa96b297fb30', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 20:59:34.8642+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30	01	ShipmentBooked', '01a2af00-7e3b-714f-a83b-fa96b297fb30', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 20:59:34.873925+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30	02	OrderFulfilled', '01a2af00-7e3b-714f-a83b-fa96b297fb30', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 20:59:34.878593+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e6a-7609-9779-940312213824	01	OrderPlaced', '01a2af00-7e6a-7609-9779-940312213824', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:34.887922+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e6a-7609-9779-940312213824	01	StockReserved', '01a2af00-7e6a-7609-9779-940312213824', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:34.898541+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e6a-7609-9779-940312213824	01	PaymentFailed', '01a2af00-7e6a-7609-9779-940312213824', 'PaymentFailed', 1, 'payment', 1, '2026-12-25 20:59:34.905501+00', 'PAYMENT_DECLINED', 'no� �<b>thanks</b>');
INSERT INTO audit.audit_events VALUES ('01a2af00-7e6a-7609-9779-940312213824	02	StockReleased', '01a2af00-7e6a-7609-9779-940312213824', 'StockReleased', 2, 'inventory', 0, '2026-12-25 20:59:34.907994+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e6a-7609-9779-940312213824	02	OrderCancelled', '01a2af00-7e6a-7609-9779-940312213824', 'OrderCancelled', 2, 'orders', 1, '2026-12-25 20:59:34.910576+00', 'PAYMENT_DECLINED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e86-74a5-9572-591aa6267dd8	01	OrderPlaced', '01a2af00-7e86-74a5-9572-591aa6267dd8', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:34.917268+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e86-74a5-9572-591aa6267dd8	01	StockReserved', '01a2af00-7e86-74a5-9572-591aa6267dd8', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:34.924188+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e94-75fa-81ca-d91e0e8b9e65	01	OrderPlaced', '01a2af00-7e94-75fa-81ca-d91e0e8b9e65', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:34.931846+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e94-75fa-81ca-d91e0e8b9e65	01	StockReserved', '01a2af00-7e94-75fa-81ca-d91e0e8b9e65', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:34.934268+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7e94-75fa-81ca-d91e0e8b9e65	01	PaymentApproved', '01a2af00-7e94-75fa-81ca-d91e0e8b9e65', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 20:59:34.939513+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814	01	OrderPlaced', '01a2af00-7ea6-76f4-be1c-95528eeb0814', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:34.949781+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814	01	StockReserved', '01a2af00-7ea6-76f4-be1c-95528eeb0814', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:34.952958+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814	01	PaymentApproved', '01a2af00-7ea6-76f4-be1c-95528eeb0814', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 20:59:34.957972+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814	01	ShipmentBooked', '01a2af00-7ea6-76f4-be1c-95528eeb0814', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 20:59:34.962068+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814	02	OrderFulfilled', '01a2af00-7ea6-76f4-be1c-95528eeb0814', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 20:59:34.963133+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814	03	CancellationRequested', '01a2af00-7ea6-76f4-be1c-95528eeb0814', 'CancellationRequested', 3, 'orders', 1, '2026-12-25 20:59:34.967227+00', 'REQUESTED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814	02	ShipmentCancelled', '01a2af00-7ea6-76f4-be1c-95528eeb0814', 'ShipmentCancelled', 2, 'shipping', 0, '2026-12-25 20:59:34.974716+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc	01	OrderPlaced', '01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:34.980841+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc	01	StockReserved', '01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:34.985487+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc	01	PaymentApproved', '01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 20:59:34.992831+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc	01	ShipmentBooked', '01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 20:59:34.997206+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc	02	OrderFulfilled', '01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 20:59:34.998307+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc	03	CancellationRequested', '01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'CancellationRequested', 3, 'orders', 1, '2026-12-25 20:59:35.00388+00', 'REQUESTED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc	02	ShipmentCancelled', '01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'ShipmentCancelled', 2, 'shipping', 0, '2026-12-25 20:59:35.009669+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc	02	RefundFailed', '01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'RefundFailed', 2, 'payment', 2, '2026-12-25 20:59:35.013616+00', NULL, 'no� �<b>thanks</b>');
INSERT INTO audit.audit_events VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b	01	OrderPlaced', '01a2af00-8050-7d2e-a0ca-98ce846c113b', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:35.374888+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b	01	StockReserved', '01a2af00-8050-7d2e-a0ca-98ce846c113b', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:35.384156+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b	01	PaymentApproved', '01a2af00-8050-7d2e-a0ca-98ce846c113b', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 20:59:35.402982+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b	01	ShipmentBooked', '01a2af00-8050-7d2e-a0ca-98ce846c113b', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 20:59:35.412639+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b	02	OrderFulfilled', '01a2af00-8050-7d2e-a0ca-98ce846c113b', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 20:59:35.415744+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960	01	OrderPlaced', '01a2af00-807e-7a47-bd6a-1529c5a38960', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:35.421461+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960	01	StockReserved', '01a2af00-807e-7a47-bd6a-1529c5a38960', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:35.430206+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960	01	PaymentFailed', '01a2af00-807e-7a47-bd6a-1529c5a38960', 'PaymentFailed', 1, 'payment', 1, '2026-12-25 20:59:35.438116+00', 'PAYMENT_DECLINED', 'no� �<b>thanks</b>');
INSERT INTO audit.audit_events VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960	02	StockReleased', '01a2af00-807e-7a47-bd6a-1529c5a38960', 'StockReleased', 2, 'inventory', 0, '2026-12-25 20:59:35.440799+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960	02	OrderCancelled', '01a2af00-807e-7a47-bd6a-1529c5a38960', 'OrderCancelled', 2, 'orders', 1, '2026-12-25 20:59:35.443977+00', 'PAYMENT_DECLINED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80a0-77c3-b02b-82711d046e2b	01	OrderPlaced', '01a2af00-80a0-77c3-b02b-82711d046e2b', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:35.456216+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80a0-77c3-b02b-82711d046e2b	01	StockReserved', '01a2af00-80a0-77c3-b02b-82711d046e2b', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:35.458499+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80ab-7aae-a51c-45b8f7b52aef	01	OrderPlaced', '01a2af00-80ab-7aae-a51c-45b8f7b52aef', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:35.467349+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80ab-7aae-a51c-45b8f7b52aef	01	StockReserved', '01a2af00-80ab-7aae-a51c-45b8f7b52aef', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:35.468995+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80ab-7aae-a51c-45b8f7b52aef	01	PaymentApproved', '01a2af00-80ab-7aae-a51c-45b8f7b52aef', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 20:59:35.475664+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb	01	OrderPlaced', '01a2af00-80b9-752d-8409-523fb439a9eb', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:35.480454+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb	01	StockReserved', '01a2af00-80b9-752d-8409-523fb439a9eb', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:35.482957+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb	01	PaymentApproved', '01a2af00-80b9-752d-8409-523fb439a9eb', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 20:59:35.492342+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb	01	ShipmentBooked', '01a2af00-80b9-752d-8409-523fb439a9eb', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 20:59:35.498985+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb	02	OrderFulfilled', '01a2af00-80b9-752d-8409-523fb439a9eb', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 20:59:35.500372+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb	03	CancellationRequested', '01a2af00-80b9-752d-8409-523fb439a9eb', 'CancellationRequested', 3, 'orders', 1, '2026-12-25 20:59:35.511021+00', 'REQUESTED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb	02	ShipmentCancelled', '01a2af00-80b9-752d-8409-523fb439a9eb', 'ShipmentCancelled', 2, 'shipping', 0, '2026-12-25 20:59:35.519009+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619	01	OrderPlaced', '01a2af00-80e5-7a2d-9e47-abe05c69a619', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:35.525355+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619	01	StockReserved', '01a2af00-80e5-7a2d-9e47-abe05c69a619', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:35.527718+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619	01	PaymentApproved', '01a2af00-80e5-7a2d-9e47-abe05c69a619', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 20:59:35.535654+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619	01	ShipmentBooked', '01a2af00-80e5-7a2d-9e47-abe05c69a619', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 20:59:35.542487+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619	02	OrderFulfilled', '01a2af00-80e5-7a2d-9e47-abe05c69a619', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 20:59:35.544871+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619	03	CancellationRequested', '01a2af00-80e5-7a2d-9e47-abe05c69a619', 'CancellationRequested', 3, 'orders', 1, '2026-12-25 20:59:35.552002+00', 'REQUESTED', NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619	02	ShipmentCancelled', '01a2af00-80e5-7a2d-9e47-abe05c69a619', 'ShipmentCancelled', 2, 'shipping', 0, '2026-12-25 20:59:35.558262+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619	02	RefundFailed', '01a2af00-80e5-7a2d-9e47-abe05c69a619', 'RefundFailed', 2, 'payment', 2, '2026-12-25 20:59:35.563668+00', NULL, 'no� �<b>thanks</b>');
INSERT INTO audit.audit_events VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3	01	OrderPlaced', '01a2af00-82da-7d28-b04a-605f251c2cf3', 'OrderPlaced', 1, 'orders', 0, '2026-12-25 20:59:36.023021+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3	01	StockReserved', '01a2af00-82da-7d28-b04a-605f251c2cf3', 'StockReserved', 1, 'inventory', 0, '2026-12-25 20:59:36.287444+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3	01	PaymentApproved', '01a2af00-82da-7d28-b04a-605f251c2cf3', 'PaymentApproved', 1, 'payment', 0, '2026-12-25 20:59:36.30084+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3	01	ShipmentBooked', '01a2af00-82da-7d28-b04a-605f251c2cf3', 'ShipmentBooked', 1, 'shipping', 0, '2026-12-25 20:59:36.311594+00', NULL, NULL);
INSERT INTO audit.audit_events VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3	02	OrderFulfilled', '01a2af00-82da-7d28-b04a-605f251c2cf3', 'OrderFulfilled', 2, 'orders', 0, '2026-12-25 20:59:36.315352+00', NULL, NULL);
INSERT INTO audit.schema_migrations VALUES (1);
INSERT INTO fraud.order_spans VALUES ('1798232360000000	bob', '2026-12-25 20:59:20+00', '[{"orderId":"01a2af00-7e3b-714f-a83b-fa96b297fb30","at":1798232374841667,"flow":"choreography"},{"orderId":"01a2af00-7e6a-7609-9779-940312213824","at":1798232374887922,"flow":"choreography"},{"orderId":"01a2af00-7e86-74a5-9572-591aa6267dd8","at":1798232374917268,"flow":"choreography"},{"orderId":"01a2af00-7e94-75fa-81ca-d91e0e8b9e65","at":1798232374931846,"flow":"choreography"},{"orderId":"01a2af00-7ea6-76f4-be1c-95528eeb0814","at":1798232374949781,"flow":"choreography"},{"orderId":"01a2af00-7ec6-7a82-8c4f-7385afb6b8dc","at":1798232374980841,"flow":"choreography"},{"orderId":"01a2af00-8050-7d2e-a0ca-98ce846c113b","at":1798232375374888,"flow":"orchestration"},{"orderId":"01a2af00-807e-7a47-bd6a-1529c5a38960","at":1798232375421461,"flow":"orchestration"},{"orderId":"01a2af00-80a0-77c3-b02b-82711d046e2b","at":1798232375456216,"flow":"orchestration"},{"orderId":"01a2af00-80ab-7aae-a51c-45b8f7b52aef","at":1798232375467349,"flow":"orchestration"},{"orderId":"01a2af00-80b9-752d-8409-523fb439a9eb","at":1798232375480454,"flow":"orchestration"},{"orderId":"01a2af00-80e5-7a2d-9e47-abe05c69a619","at":1798232375525355,"flow":"orchestration"},{"orderId":"01a2af00-82da-7d28-b04a-605f251c2cf3","at":1798232376023021,"flow":"choreography"}]');
INSERT INTO fraud.schema_migrations VALUES (1);
INSERT INTO inventory.adjustments VALUES ('delivery-1	A', 'A', 10, 'delivery', '2026-12-25 20:59:33.898529+00');
INSERT INTO inventory.products VALUES ('A', 'Keyboard', 99, 11, 110);
INSERT INTO inventory.reservations VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:34.84767Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T20:59:34.841667Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-7e6a-7609-9779-940312213824', 'UNDONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:34.898541Z"},{"type":"StockReleased","time":"2026-12-25T20:59:34.907994Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T20:59:34.887922Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-7e86-74a5-9572-591aa6267dd8', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:34.924188Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"charging","total":2.50,"placedAt":"2026-12-25T20:59:34.917268Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-7e94-75fa-81ca-d91e0e8b9e65', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:34.934268Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T20:59:34.931846Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:34.952958Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T20:59:34.949781Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:34.985487Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T20:59:34.980841Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b', 'DONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:35.384156Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T20:59:35.374888Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960', 'UNDONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:35.430206Z"},{"type":"StockReleased","time":"2026-12-25T20:59:35.440799Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T20:59:35.421461Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-80a0-77c3-b02b-82711d046e2b', 'DONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:35.458499Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"charging","total":2.50,"placedAt":"2026-12-25T20:59:35.456216Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-80ab-7aae-a51c-45b8f7b52aef', 'DONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:35.468995Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T20:59:35.467349Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb', 'DONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:35.482957Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T20:59:35.480454Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619', 'DONE', 'orchestration', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:35.527718Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T20:59:35.525355Z"}');
INSERT INTO inventory.reservations VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3', 'DONE', 'choreography', 0, '[{"type":"StockReserved","time":"2026-12-25T20:59:36.287444Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T20:59:36.023021Z"}');
INSERT INTO inventory.schema_migrations VALUES (1);
INSERT INTO notification.notifications VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30	OrderFulfilled', '01a2af00-7e3b-714f-a83b-fa96b297fb30', 'OrderFulfilled', NULL, '2026-12-25 20:59:34.878593+00', '2026-12-25 20:59:34.89698+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T20:59:34.841667Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af00-7e6a-7609-9779-940312213824	OrderCancelled', '01a2af00-7e6a-7609-9779-940312213824', 'OrderCancelled', 'PAYMENT_DECLINED', '2026-12-25 20:59:34.910576+00', '2026-12-25 20:59:34.914929+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T20:59:34.887922Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814	OrderFulfilled', '01a2af00-7ea6-76f4-be1c-95528eeb0814', 'OrderFulfilled', NULL, '2026-12-25 20:59:34.963133+00', '2026-12-25 20:59:34.967325+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T20:59:34.949781Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc	OrderFulfilled', '01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'OrderFulfilled', NULL, '2026-12-25 20:59:34.998307+00', '2026-12-25 20:59:35.004654+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T20:59:34.980841Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b	OrderFulfilled', '01a2af00-8050-7d2e-a0ca-98ce846c113b', 'OrderFulfilled', NULL, '2026-12-25 20:59:35.415744+00', '2026-12-25 20:59:35.42752+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T20:59:35.374888Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960	OrderCancelled', '01a2af00-807e-7a47-bd6a-1529c5a38960', 'OrderCancelled', 'PAYMENT_DECLINED', '2026-12-25 20:59:35.443977+00', '2026-12-25 20:59:35.448104+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T20:59:35.421461Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb	OrderFulfilled', '01a2af00-80b9-752d-8409-523fb439a9eb', 'OrderFulfilled', NULL, '2026-12-25 20:59:35.500372+00', '2026-12-25 20:59:35.509377+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T20:59:35.480454Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619	OrderFulfilled', '01a2af00-80e5-7a2d-9e47-abe05c69a619', 'OrderFulfilled', NULL, '2026-12-25 20:59:35.544871+00', '2026-12-25 20:59:35.549721+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T20:59:35.525355Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.notifications VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3	OrderFulfilled', '01a2af00-82da-7d28-b04a-605f251c2cf3', 'OrderFulfilled', NULL, '2026-12-25 20:59:36.315352+00', '2026-12-25 20:59:36.32488+00', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T20:59:36.023021Z"}', NULL, 0, 0, NULL, NULL);
INSERT INTO notification.schema_migrations VALUES (1);
INSERT INTO orders.dead_letters VALUES ('orders-c61fd815e48e5663', 'orders', 'the order is not a JSON object: json: expected ''null'' but found invalid token: not valid json', '{"topic":"orders","key":null,"value":"e25vdCB2YWxpZCBqc29u","headers":null,"partition":0,"offset":1,"time":"0001-01-01T00:00:00Z"}', '2026-12-25 20:59:34.81657+00');
INSERT INTO orders.idempotency_keys VALUES ('choreography fulfilled', '01a2af00-7e3b-714f-a83b-fa96b297fb30');
INSERT INTO orders.idempotency_keys VALUES ('choreography declined', '01a2af00-7e6a-7609-9779-940312213824');
INSERT INTO orders.idempotency_keys VALUES ('choreography charging', '01a2af00-7e86-74a5-9572-591aa6267dd8');
INSERT INTO orders.idempotency_keys VALUES ('choreography booking', '01a2af00-7e94-75fa-81ca-d91e0e8b9e65');
INSERT INTO orders.idempotency_keys VALUES ('choreography refunding', '01a2af00-7ea6-76f4-be1c-95528eeb0814');
INSERT INTO orders.idempotency_keys VALUES ('choreography owed', '01a2af00-7ec6-7a82-8c4f-7385afb6b8dc');
INSERT INTO orders.idempotency_keys VALUES ('orchestration fulfilled', '01a2af00-8050-7d2e-a0ca-98ce846c113b');
INSERT INTO orders.idempotency_keys VALUES ('orchestration declined', '01a2af00-807e-7a47-bd6a-1529c5a38960');
INSERT INTO orders.idempotency_keys VALUES ('orchestration charging', '01a2af00-80a0-77c3-b02b-82711d046e2b');
INSERT INTO orders.idempotency_keys VALUES ('orchestration booking', '01a2af00-80ab-7aae-a51c-45b8f7b52aef');
INSERT INTO orders.idempotency_keys VALUES ('orchestration refunding', '01a2af00-80b9-752d-8409-523fb439a9eb');
INSERT INTO orders.idempotency_keys VALUES ('orchestration owed', '01a2af00-80e5-7a2d-9e47-abe05c69a619');
INSERT INTO orders.idempotency_keys VALUES ('choreography unpublished', '01a2af00-82da-7d28-b04a-605f251c2cf3');
INSERT INTO orders.idempotency_keys VALUES ('orchestration unpublished', '01a2af00-84f8-7c99-a7c1-24a02c0c17e7');
INSERT INTO orders.order_counts VALUES ('15', 0, 1, 1, 1, 2, 1);
INSERT INTO orders.order_counts VALUES ('2', 0, 1, 1, 1, 2, 1);
INSERT INTO orders.order_counts VALUES ('3', 1, 0, 0, 0, 0, 0);
INSERT INTO orders.order_counts VALUES ('4', -1, 0, 0, 1, 0, 0);
INSERT INTO orders.order_counts VALUES ('61', 1, 0, 0, 0, 0, 0);
INSERT INTO orders.orders VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30', 'FULFILLED', NULL, 'bob', 'fulfilled', 'USD', 250, 2, 'choreography', '2026-12-25 20:59:34.841667+00', '2026-12-25 20:59:34.878593+00', '2026-12-25 20:59:34.841667+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{"result":"done","seq":1}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:34.841667Z"},{"type":"OrderFulfilled","time":"2026-12-25T20:59:34.878593Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-7e6a-7609-9779-940312213824', 'CANCELLED', 'PAYMENT_DECLINED', 'bob', 'declined', 'USD', 250, 2, 'choreography', '2026-12-25 20:59:34.887922+00', '2026-12-25 20:59:34.910576+00', '2026-12-25 20:59:34.90795+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"undone","seq":2},"payment":{"result":"refused","seq":1,"detail":"no� �<b>thanks</b>"},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:34.887922Z"},{"type":"OrderCancelled","time":"2026-12-25T20:59:34.910576Z","reason":"PAYMENT_DECLINED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-7e86-74a5-9572-591aa6267dd8', 'PENDING_PAYMENT', NULL, 'bob', 'charging', 'USD', 250, 2, 'choreography', '2026-12-25 20:59:34.917268+00', NULL, '2026-12-25 20:59:34.917268+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:34.917268Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-7e94-75fa-81ca-d91e0e8b9e65', 'PAID', NULL, 'bob', 'booking', 'USD', 250, 2, 'choreography', '2026-12-25 20:59:34.931846+00', NULL, '2026-12-25 20:59:34.931846+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:34.931846Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814', 'CANCELLING', 'REQUESTED', 'bob', 'refunding', 'USD', 250, 2, 'choreography', '2026-12-25 20:59:34.949781+00', NULL, '2026-12-25 20:59:34.967227+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{"result":"undone","seq":2}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:34.949781Z"},{"type":"OrderFulfilled","time":"2026-12-25T20:59:34.963133Z"},{"type":"CancellationRequested","time":"2026-12-25T20:59:34.967227Z","reason":"REQUESTED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'CANCELLING', 'REQUESTED', 'bob', 'owed', 'USD', 250, 2, 'choreography', '2026-12-25 20:59:34.980841+00', NULL, '2026-12-25 20:59:35.00388+00', 0, 0, '2026-12-25 20:59:35.014961+00', 'The refund was refused (no� �<b>thanks</b>), so the customer is owed 2.50 USD.', NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"undoRefused","seq":2,"detail":"no� �<b>thanks</b>"},"shipping":{"result":"undone","seq":2}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:34.980841Z"},{"type":"OrderFulfilled","time":"2026-12-25T20:59:34.998307Z"},{"type":"CancellationRequested","time":"2026-12-25T20:59:35.00388Z","reason":"REQUESTED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b', 'FULFILLED', NULL, 'bob', 'fulfilled', 'USD', 250, 2, 'orchestration', '2026-12-25 20:59:35.374888+00', '2026-12-25 20:59:35.415744+00', '2026-12-25 20:59:35.374888+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{"result":"done","seq":1}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:35.374888Z"},{"type":"OrderFulfilled","time":"2026-12-25T20:59:35.415744Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960', 'CANCELLED', 'PAYMENT_DECLINED', 'bob', 'declined', 'USD', 250, 2, 'orchestration', '2026-12-25 20:59:35.421461+00', '2026-12-25 20:59:35.443977+00', '2026-12-25 20:59:35.439103+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"undone","seq":2},"payment":{"result":"refused","seq":1,"detail":"no� �<b>thanks</b>"},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:35.421461Z"},{"type":"OrderCancelled","time":"2026-12-25T20:59:35.443977Z","reason":"PAYMENT_DECLINED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-80a0-77c3-b02b-82711d046e2b', 'PENDING_PAYMENT', NULL, 'bob', 'charging', 'USD', 250, 2, 'orchestration', '2026-12-25 20:59:35.456216+00', NULL, '2026-12-25 20:59:35.456216+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:35.456216Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-80ab-7aae-a51c-45b8f7b52aef', 'PAID', NULL, 'bob', 'booking', 'USD', 250, 2, 'orchestration', '2026-12-25 20:59:35.467349+00', NULL, '2026-12-25 20:59:35.467349+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:35.467349Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb', 'CANCELLING', 'REQUESTED', 'bob', 'refunding', 'USD', 250, 2, 'orchestration', '2026-12-25 20:59:35.480454+00', NULL, '2026-12-25 20:59:35.511021+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{"result":"undone","seq":2}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:35.480454Z"},{"type":"OrderFulfilled","time":"2026-12-25T20:59:35.500372Z"},{"type":"CancellationRequested","time":"2026-12-25T20:59:35.511021Z","reason":"REQUESTED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619', 'CANCELLING', 'REQUESTED', 'bob', 'owed', 'USD', 250, 2, 'orchestration', '2026-12-25 20:59:35.525355+00', NULL, '2026-12-25 20:59:35.552002+00', 0, 0, '2026-12-25 20:59:35.566441+00', 'The refund was refused (no� �<b>thanks</b>), so the customer is owed 2.50 USD.', NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"undoRefused","seq":2,"detail":"no� �<b>thanks</b>"},"shipping":{"result":"undone","seq":2}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:35.525355Z"},{"type":"OrderFulfilled","time":"2026-12-25T20:59:35.544871Z"},{"type":"CancellationRequested","time":"2026-12-25T20:59:35.552002Z","reason":"REQUESTED"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3', 'FULFILLED', NULL, 'bob', 'unpublished', 'USD', 250, 2, 'choreography', '2026-12-25 20:59:36.023021+00', '2026-12-25 20:59:36.315352+00', '2026-12-25 20:59:36.023021+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{"result":"done","seq":1},"payment":{"result":"done","seq":1},"shipping":{"result":"done","seq":1}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:36.023021Z"},{"type":"OrderFulfilled","time":"2026-12-25T20:59:36.315352Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.orders VALUES ('01a2af00-84f8-7c99-a7c1-24a02c0c17e7', 'PENDING_STOCK', NULL, 'bob', 'unpublished', 'USD', 250, 2, 'orchestration', '2026-12-25 20:59:36.558377+00', NULL, '2026-12-25 20:59:36.558377+00', 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"inventory":{},"payment":{},"shipping":{}}', '[{"type":"OrderPlaced","time":"2026-12-25T20:59:36.558377Z"}]', '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO orders.outbox OVERRIDING SYSTEM VALUE VALUES (42, '2026-12-25 20:59:36.558377+00', 2, '{"type":"OrderPlaced","time":"2026-12-25T20:59:36.558377Z","orderId":"01a2af00-84f8-7c99-a7c1-24a02c0c17e7","seq":1,"flow":"orchestration","customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T20:59:36.558377Z"}
{"type":"ReserveStock","time":"2026-12-25T20:59:36.558377Z","orderId":"01a2af00-84f8-7c99-a7c1-24a02c0c17e7","seq":1,"flow":"orchestration","customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T20:59:36.558377Z"}
');
INSERT INTO orders.sagas VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b', 'COMPLETED', NULL, NULL, '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960', 'FAILED', 'payment', 'PAYMENT_DECLINED', '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af00-80a0-77c3-b02b-82711d046e2b', 'PAYMENT_PENDING', NULL, NULL, '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af00-80ab-7aae-a51c-45b8f7b52aef', 'SHIPPING_PENDING', NULL, NULL, '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb', 'COMPENSATING_PAYMENT', NULL, 'REQUESTED', '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619', 'COMPENSATING_PAYMENT', NULL, 'REQUESTED', '["inventory","payment","shipping"]');
INSERT INTO orders.sagas VALUES ('01a2af00-84f8-7c99-a7c1-24a02c0c17e7', 'INVENTORY_PENDING', NULL, NULL, '["inventory","payment","shipping"]');
INSERT INTO orders.schema_migrations VALUES (1);
INSERT INTO payment.payments VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30', 'DONE', 'choreography', 0, 'USD', 250, 2, 'charge/01a2af00-7e3b-714f-a83b-fa96b297fb30', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T20:59:34.8642Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T20:59:34.841667Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-7e6a-7609-9779-940312213824', 'REFUSED', 'choreography', 0, 'USD', 250, 2, NULL, NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentFailed","time":"2026-12-25T20:59:34.905501Z","reason":"PAYMENT_DECLINED","detail":"no� �<b>thanks</b>"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T20:59:34.887922Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-7e94-75fa-81ca-d91e0e8b9e65', 'DONE', 'choreography', 0, 'USD', 250, 2, 'charge/01a2af00-7e94-75fa-81ca-d91e0e8b9e65', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T20:59:34.939513Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T20:59:34.931846Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'UNDO_REFUSED', 'choreography', 0, 'USD', 250, 2, 'charge/01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', NULL, 0, 1, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T20:59:34.992831Z"},{"type":"RefundFailed","time":"2026-12-25T20:59:35.013616Z","detail":"no� �<b>thanks</b>"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T20:59:34.980841Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b', 'DONE', 'orchestration', 0, 'USD', 250, 2, 'charge/01a2af00-8050-7d2e-a0ca-98ce846c113b', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T20:59:35.402982Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T20:59:35.374888Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960', 'REFUSED', 'orchestration', 0, 'USD', 250, 2, NULL, NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentFailed","time":"2026-12-25T20:59:35.438116Z","reason":"PAYMENT_DECLINED","detail":"no� �<b>thanks</b>"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"declined","total":2.50,"placedAt":"2026-12-25T20:59:35.421461Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-80ab-7aae-a51c-45b8f7b52aef', 'DONE', 'orchestration', 0, 'USD', 250, 2, 'charge/01a2af00-80ab-7aae-a51c-45b8f7b52aef', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T20:59:35.475664Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T20:59:35.467349Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619', 'UNDO_REFUSED', 'orchestration', 0, 'USD', 250, 2, 'charge/01a2af00-80e5-7a2d-9e47-abe05c69a619', NULL, 0, 1, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T20:59:35.535654Z"},{"type":"RefundFailed","time":"2026-12-25T20:59:35.563668Z","detail":"no� �<b>thanks</b>"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T20:59:35.525355Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814', 'UNDOING', 'choreography', 0, 'USD', 250, 2, 'charge/01a2af00-7ea6-76f4-be1c-95528eeb0814', NULL, 0, 0, '2026-12-25 20:59:36.589613+00', 0, 3, '2026-12-25 20:59:34.978467+00', NULL, '[{"type":"PaymentApproved","time":"2026-12-25T20:59:34.957972Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T20:59:34.949781Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb', 'UNDOING', 'orchestration', 0, 'USD', 250, 2, 'charge/01a2af00-80b9-752d-8409-523fb439a9eb', NULL, 0, 0, '2026-12-25 20:59:36.924088+00', 0, 3, '2026-12-25 20:59:35.526139+00', NULL, '[{"type":"PaymentApproved","time":"2026-12-25T20:59:35.492342Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T20:59:35.480454Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3', 'DONE', 'choreography', 0, 'USD', 250, 2, 'charge/01a2af00-82da-7d28-b04a-605f251c2cf3', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"PaymentApproved","time":"2026-12-25T20:59:36.30084Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T20:59:36.023021Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-80a0-77c3-b02b-82711d046e2b', 'DOING', 'orchestration', 0, 'USD', 250, 2, NULL, NULL, 0, 0, '2026-12-25 20:59:37.270559+00', 0, 3, '2026-12-25 20:59:35.466477+00', NULL, 'null', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"charging","total":2.50,"placedAt":"2026-12-25T20:59:35.456216Z"}');
INSERT INTO payment.payments VALUES ('01a2af00-7e86-74a5-9572-591aa6267dd8', 'DOING', 'choreography', 0, 'USD', 250, 2, NULL, NULL, 0, 0, '2026-12-25 20:59:38.522088+00', 0, 4, '2026-12-25 20:59:34.930885+00', NULL, 'null', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"charging","total":2.50,"placedAt":"2026-12-25T20:59:34.917268Z"}');
INSERT INTO payment.schema_migrations VALUES (1);
INSERT INTO sales.orders_by_hour VALUES ('2026-12-25T20	USD	', '2026-12-25 20:00:00+00', 'USD', NULL, 7, '17.50');
INSERT INTO sales.products_by_hour VALUES ('2026-12-25T20	USD	A', '2026-12-25 20:00:00+00', 'USD', 'A', 7, '17.50');
INSERT INTO sales.sales VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30', '2026-12-25 20:59:34.841667+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af00-7e6a-7609-9779-940312213824', '2026-12-25 20:59:34.887922+00', 'USD', 1, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814', '2026-12-25 20:59:34.949781+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', '2026-12-25 20:59:34.980841+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b', '2026-12-25 20:59:35.374888+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af00-807e-7a47-bd6a-1529c5a38960', '2026-12-25 20:59:35.421461+00', 'USD', 1, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb', '2026-12-25 20:59:35.480454+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619', '2026-12-25 20:59:35.525355+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.sales VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3', '2026-12-25 20:59:36.023021+00', 'USD', 0, '[{"sku":"A","quantity":1,"unitPrice":2.50}]');
INSERT INTO sales.schema_migrations VALUES (1);
INSERT INTO shipping.schema_migrations VALUES (1);
INSERT INTO shipping.shipments VALUES ('01a2af00-7e3b-714f-a83b-fa96b297fb30', 'DONE', 'choreography', 0, 'book/01a2af00-7e3b-714f-a83b-fa96b297fb30', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T20:59:34.873925Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T20:59:34.841667Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af00-7ea6-76f4-be1c-95528eeb0814', 'UNDONE', 'choreography', 0, 'book/01a2af00-7ea6-76f4-be1c-95528eeb0814', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T20:59:34.962068Z"},{"type":"ShipmentCancelled","time":"2026-12-25T20:59:34.974716Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T20:59:34.949781Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', 'UNDONE', 'choreography', 0, 'book/01a2af00-7ec6-7a82-8c4f-7385afb6b8dc', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T20:59:34.997206Z"},{"type":"ShipmentCancelled","time":"2026-12-25T20:59:35.009669Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T20:59:34.980841Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af00-8050-7d2e-a0ca-98ce846c113b', 'DONE', 'orchestration', 0, 'book/01a2af00-8050-7d2e-a0ca-98ce846c113b', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T20:59:35.412639Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"fulfilled","total":2.50,"placedAt":"2026-12-25T20:59:35.374888Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af00-80b9-752d-8409-523fb439a9eb', 'UNDONE', 'orchestration', 0, 'book/01a2af00-80b9-752d-8409-523fb439a9eb', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T20:59:35.498985Z"},{"type":"ShipmentCancelled","time":"2026-12-25T20:59:35.519009Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"refunding","total":2.50,"placedAt":"2026-12-25T20:59:35.480454Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af00-80e5-7a2d-9e47-abe05c69a619', 'UNDONE', 'orchestration', 0, 'book/01a2af00-80e5-7a2d-9e47-abe05c69a619', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T20:59:35.542487Z"},{"type":"ShipmentCancelled","time":"2026-12-25T20:59:35.558262Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"owed","total":2.50,"placedAt":"2026-12-25T20:59:35.525355Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af00-80ab-7aae-a51c-45b8f7b52aef', 'DOING', 'orchestration', 0, NULL, NULL, 0, 0, '2026-12-25 20:59:37.271404+00', 0, 3, '2026-12-25 20:59:35.48024+00', NULL, 'null', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T20:59:35.467349Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af00-82da-7d28-b04a-605f251c2cf3', 'DONE', 'choreography', 0, 'book/01a2af00-82da-7d28-b04a-605f251c2cf3', NULL, 0, 0, NULL, 0, 0, NULL, NULL, '[{"type":"ShipmentBooked","time":"2026-12-25T20:59:36.311594Z"}]', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"unpublished","total":2.50,"placedAt":"2026-12-25T20:59:36.023021Z"}');
INSERT INTO shipping.shipments VALUES ('01a2af00-7e94-75fa-81ca-d91e0e8b9e65', 'DOING', 'choreography', 0, NULL, NULL, 0, 0, '2026-12-25 20:59:38.078139+00', 0, 4, '2026-12-25 20:59:34.943895+00', NULL, 'null', '{"customerId":"bob","items":[{"sku":"A","quantity":1,"unitPrice":2.50}],"currency":"USD","reference":"booking","total":2.50,"placedAt":"2026-12-25T20:59:34.931846Z"}');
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
