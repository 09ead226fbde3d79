-- Regreen's own role is no superuser, and so cannot add pgvector itself.
\getenv password DATABASE_PASSWORD
CREATE ROLE regreen LOGIN PASSWORD :'password';
CREATE DATABASE regreen OWNER regreen;
\connect regreen
CREATE EXTENSION vector;
